# Completion for fish. The program itself says what can come next.
function __cubeprobe_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    for line in ($words[1] complete -- $words[2..] "$typed" 2>/dev/null)
        if test $line = FILES
            __fish_complete_path "$typed"
        else
            echo $line
        end
    end
end
complete -c cubeprobe -f -a '(__cubeprobe_complete)'

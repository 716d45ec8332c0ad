# shellcheck shell=bash
# Completion for bash. The program itself says what can come next.
_cubeprobe() {
  local words=() word typed=$2
  # Bash makes a word of the = in --flag=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || typed=
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == FILES ]]; then
      compopt -o filenames 2>/dev/null
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
    else
      COMPREPLY+=("$word")
    fi
  done < <("${1/#\~\//$HOME/}" complete -- "${words[@]}" "$typed" 2>/dev/null)
}
complete -F _cubeprobe cubeprobe

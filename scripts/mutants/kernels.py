"""Three kinds of fault in each kernel, and the sweeps that must then give no figure."""

from .edit import Edit

WALK = "kernels/stream/walk-inl.hpp"
READ = "kernels/stream/read.cpp"
STORE = "kernels/stream/store.cpp"
SUM = "kernels/reduce/sum.cpp"
ROWS = "kernels/reduce/rows.cpp"
COLUMNS = "kernels/reduce/columns.cpp"
STACK = "kernels/reduce/stack.cpp"
OUTPUTS = "kernels/reduce/outputs.cpp"
REDUCTION = "kernels/reduce/reduction.cpp"
TILE = "kernels/tiled/copy.cpp"
CHAINS = "kernels/compute/chains.cpp"
CHASE = "kernels/latency/chase.cpp"
RANDOM = "kernels/random/access.cpp"
PING_PONG = "kernels/latency/ping_pong.cpp"
COUNTING = "kernels/counting/counting.cpp"
GPU_STREAM = "kernels/gpu/stream.cl"
GPU_TILES = "kernels/gpu/tiles.cl"
GPU_CHAINS = "kernels/gpu/chains.cl"
GPU_WORDS = "kernels/gpu/words.cl"
GPU_REDUCE = "kernels/gpu/reduce.cl"

FAULTS: dict[str, list[Edit]] = {
    "skip the tail": [
        Edit(WALK, "sum = terms.add_to(d, sum, at);", "(void)terms;"),
        Edit(STORE, "at += lanes) store_vector(operands, at);", "at += lanes) continue;"),
        Edit(ROWS, "if (at < block.columns) {", "if (at > block.columns) {"),
        Edit(COLUMNS, "if (at < block.columns) fold", "if (at > block.columns) fold"),
        Edit(TILE, "row < rows; ++row", "row + 1 < rows; ++row"),
        Edit(CHAINS, "operands.steps; left > 0", "operands.steps; left > 1"),
        Edit(CHASE, "step = 0; step < piece", "step = 1; step < piece"),
        Edit(RANDOM, "done = 0; done < piece", "done = 1; done < piece"),
        Edit(RANDOM, "step = 0; step < steps", "step = 1; step < steps"),
        Edit(PING_PONG, "line.store(stop_value);", "line.store(stop_value), ++tally.elements;"),
        Edit(COUNTING, "+= passed;", "+= passed - 1;"),
        Edit(COUNTING, "{ ++counter_of(unit); }",
             "{ if (unit.index() + 1 < unit.cube_units()) ++counter_of(unit); }"),
        Edit(GPU_STREAM, "turn < turns;", "turn + 1 < turns;"),
        Edit(GPU_TILES, "&& tile < tiles;", "&& tile + 1 < tiles;"),
        Edit(GPU_CHAINS, "uint round = 0;", "uint round = 1;"),
        Edit(GPU_REDUCE, "length = extent_along(table, 0, axis);",
             "length = extent_along(table, 0, axis) - 1;"),
    ],
    "skip a stream": [
        Edit(WALK, "sum2 = terms.add_to(d, sum2, place(at + 2 * lanes));", ""),
        Edit(STORE, "unsigned stream = 0;", "unsigned stream = 1;"),
        Edit(ROWS, "A::load(group + 2 * lanes)", "A::load(group)"),
        Edit(COLUMNS, "first += band.depth", "first += 2 * band.depth"),
        Edit(TILE, "left += columns", "left += 2 * columns"),
        Edit(CHAINS, "first = Step::step(first, a, b, one);", ""),
        Edit(CHASE, "step < piece; ++step", "step < piece; step += 2"),
        Edit(RANDOM, "done < piece; ++done", "done < piece; done += 2"),
        Edit(RANDOM, "step < steps; ++step", "step < steps; step += 2"),
        Edit(PING_PONG, "2 * tally.elements++ + 1", "2 * (tally.elements += 2) - 1"),
        Edit(COUNTING, "unit.index() * counter_words", "unit.index() * 0"),
        Edit(GPU_STREAM, "const uint cube = (uint)cube_index();",
             "const uint cube = (uint)cube_index() & ~1U;"),
        Edit(GPU_TILES, "if (inside[step]) *(", "if (inside[step] && item % 4 != 1) *("),
        Edit(GPU_CHAINS, "for (uint chain = 0; chain < CHAINS; ++chain) {",
             "for (uint chain = 1; chain < CHAINS; ++chain) {"),
        Edit(GPU_REDUCE, "parts * sharers, totals);", "2 * parts * sharers, totals);"),
    ],
    "give a wrong value": [
        Edit(READ, "return sum;", "return sum ^ 1U;"),
        Edit(SUM, "return sum;", "return sum + 1;"),
        Edit(STORE, "store_as<Kind>(value(Floats(), operands, at),",
             "store_as<Kind>(hn::Neg(value(Floats(), operands, at)),"),
        Edit(ROWS, "results.put_one(at, value,", "results.put_one(at, A::identity(),"),
        Edit(COLUMNS, "V value = band.first == 0 ?", "V value = band.first <= 16 ?"),
        Edit(TILE, "store_as<Kind>(hn::Load(d, in + row * in_stride + at),",
             "store_as<Kind>(hn::Neg(hn::Load(d, in + row * in_stride + at)),"),
        Edit(CHAINS, "all(typename Step::DB(), operands.b)", "all(typename Step::DB(), 0)"),
        Edit(CHASE, "(&words[next]);", "(&words[step % 2 == 0 ? at : next]);"),
        Edit(RANDOM, "= line + line_tag;", "= line - line_tag;"),
        Edit(PING_PONG, "sent = found + 1;", "sent = found + 3;"),
        Edit(COUNTING, "+= passed;", "+= 2 * passed;"),
        Edit(COUNTING, "{ ++counter_of(unit); }", "{ counter_of(unit) += 2; }"),
        Edit(GPU_STREAM, "ones[step] + value : value;", "ones[step] - value : value + value;"),
        Edit(GPU_STREAM, "  uint sum = 0;", "  uint sum = 1;"),
        Edit(GPU_TILES, "places[step]) = values[step];", "places[step]) = -values[step];"),
        Edit(GPU_CHAINS, "* factor + addend;", "* factor - addend;"),
        Edit(GPU_REDUCE, "totals[at] = neutral_total();",
             "totals[at] = total_of(lane_of((Input)126, table), 0);"),
    ],
}

# Every result of each must fail, with a wrong result. The extents are odd, so that each has a tail.
SWEEPS = [
    "--probe bandwidth,reduce --access all --size 9000000",
    "--probe tiled --size 20000000",
    "--op sum,max --shape 3x4001 --axis 1",
    "--op sum,max --shape 101x5003 --axis 0 --workers 1",
    "--probe compute",
    "--probe latency,random,core-to-core,launch --size 9000000",
    "--device opencl --probe bandwidth,tiled,compute --access read,write,copy,triad --size 9000000",
    "--device opencl --op sum,max --shape 1003x1021 --axis 0,1",
]

# What comes after a loop above, or in its place. A fault there would hide whether these are caught.
LATER_FAULTS: dict[str, list[Edit]] = {
    "skip the tail": [
        Edit(OUTPUTS, "for (; at < count; ++at)", "for (; at + 1 < count; ++at)"),
        Edit(REDUCTION, "{at, std::min(at + block_length(), along.end)}",
             "{at, std::min(at + block_length(), along.end) - 1}"),
        Edit(TILE, "at < inside; ++at", "at + 1 < inside; ++at"),
        Edit(STORE, "byte, operands.count *", "byte, (operands.count - 1) *"),
        Edit(STORE, "first, operands.count *", "first, (operands.count - 1) *"),
        Edit(GPU_WORDS, "if (unit_index() == 0) ARRAY", "if (unit_index() == 9999) ARRAY"),
        Edit(GPU_REDUCE, "outputs && part < table", "outputs && part + 1 < table"),
    ],
    "skip a stream": [
        Edit(OUTPUTS, "at += hn::Lanes(d)", "at += 2 * hn::Lanes(d)"),
        Edit(REDUCTION, "unit = 0; unit < unit_.cube_units()",
             "unit = unit_.cube_units(); unit < unit_.cube_units()"),
        Edit(REDUCTION, "{0, space_.length}, totals);", "{0, space_.length / 16}, totals);"),
        Edit(TILE, "std::fill(to + inside, to + end,", "std::fill(to + end, to + end,"),
        Edit(STORE, "byte, operands.count *", "byte, operands.count / 2 *"),
        Edit(STORE, "first, operands.count *", "first, operands.count / 2 *"),
        Edit(GPU_WORDS, "third, 2)[0] += 1;", "third, 2)[0] += 0;"),
        Edit(GPU_REDUCE, "[part * outputs + output]", "[part / 2 * outputs + output]"),
    ],
    "give a wrong value": [
        Edit(OUTPUTS, "vector = load(d, words + at,", "vector = load(d, words,"),
        Edit(REDUCTION, "clear(spec_.op, own, part.size());", ""),
        Edit(REDUCTION, "finish<Lane>(spec_.op, totals,", "finish<Lane>(spec_.op, totals.from(1),"),
        Edit(TILE, "to[at] = in.data", "to[at] = -in.data"),
        Edit(STORE, "(operands.out, byte,", "(operands.out, byte + 1,"),
        Edit(STORE, "(operands.out, operands.first,", "(operands.out, operands.first + 1,"),
        Edit(GPU_WORDS, "third, 2)[0] += 1;", "third, 2)[0] += 2;"),
        Edit(GPU_REDUCE, "  Total total = neutral_total();\n  for (ulong part",
             "  Total total = total_of(lane_of((Input)100, table), 0);\n  for (ulong part"),
    ],
}

LATER_SWEEPS = [
    "--op argmax --shape 1003x1021 --axis 0,1 --routine unit",
    "--op sum --shape 203x5003 --axis 0 --routine cube",
    "--probe tiled --size 9000000",
    "--access write,copy --size 9000000 --time-limit 10s",  # Long enough to get to libc.
    "--device opencl --probe launch",
    "--device opencl --op sum --shape 4000037",
]

# The loops for rows and columns finish what a stack leaves, so it too is tried by itself.
STACK_FAULTS: dict[str, list[Edit]] = {
    "skip the tail": [Edit(STACK, "while (--count > 0)", "while (--count > 1 && count < 99999)")],
    "skip a stream": [Edit(STACK, "use(2, value2, index2);", "")],
    "give a wrong value": [Edit(STACK, "use(1, value1, index1);", "use(1, value0, index0);")],
}

STACK_SWEEPS = ["--op sum,argmax --shape 1003x101x5 --axis 1,2 --routine unit"]

BATCHES = [(FAULTS, SWEEPS), (LATER_FAULTS, LATER_SWEEPS), (STACK_FAULTS, STACK_SWEEPS)]

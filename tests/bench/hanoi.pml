/* The towers of Hanoi. The assertion fails when the puzzle is solved, which takes 2^N - 1 moves.
 *
 * There are only 3^N states, but the way to the goal is one long exact sequence,
 * and the number of discs in place often has to fall: a bad case for sampling.
 */

#ifndef N
#define N 8
#endif

int peg[3];  /* a bit for each disc, the smallest lowest */

#define ALL    ((1 << N) - 1)
#define TOP(p) (peg[p] & -peg[p])
#define MOVE(from, to) d_step { \
    peg[from] != 0 && (peg[to] == 0 || TOP(from) < TOP(to)) -> \
    peg[to] = peg[to] | TOP(from); \
    peg[from] = peg[from] & (peg[from] - 1); \
    assert(peg[2] != ALL) }

active proctype player()
{
    peg[0] = ALL;
    do
    ::  MOVE(0, 1)
    ::  MOVE(0, 2)
    ::  MOVE(1, 0)
    ::  MOVE(1, 2)
    ::  MOVE(2, 0)
    ::  MOVE(2, 1)
    od
}

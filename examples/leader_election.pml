/* Chang and Roberts's leader election on a one-way ring.
 *
 * A node passes on numbers larger than its own and swallows smaller ones, so
 * only the largest gets all the way round. That relies on numbers being unique.
 * Here two nodes on opposite sides share the largest: each takes the other's
 * message for its own, and the assertion finds two leaders.
 *
 * -DFIXED  gives every node its own number.
 * -DN=     sets the number of nodes, at least 2.
 */

#ifndef N
#define N 4
#endif

chan inbox[N] = [N] of { byte };
byte leaders;

#define NEXT inbox[(_pid + 1) % N]

#ifdef FIXED
#define MY_NUMBER (N - _pid)
#else
#define MY_NUMBER (_pid == N / 2 -> N : N - _pid)
#endif

active [N] proctype node()
{
    bool taking_part;
    byte number;

end:  /* waiting here for ever is no deadlock */
    do
    ::  !taking_part ->
        taking_part = true;
        NEXT!MY_NUMBER
    ::  inbox[_pid]?number ->
        if
        ::  number > MY_NUMBER ->
            taking_part = true;
            NEXT!number
        ::  number < MY_NUMBER  /* swallow it */
        ::  number == MY_NUMBER ->
            leaders++;
            assert(leaders == 1)
        fi
    od
}

ltl one_leader { <> [] (leaders == 1) }

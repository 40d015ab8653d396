/* Peterson's mutual exclusion algorithm for two processes.
 *
 * Everything here holds. Notice that `no_starvation` needs no fairness: once
 * a process is waiting, the other soon blocks, and so the scheduler has nobody
 * else to run. Swap the two assignments that open the loop to see the
 * assertion fail.
 */

bool wants[2];   /* each process's flag */
bool inside[2];  /* who is in the critical section */
bit turn;        /* who goes first when both want to */

#define ME    _pid
#define OTHER (1 - _pid)

active [2] proctype user()
{
    do
    ::  wants[ME] = true;
        turn = OTHER;
waiting:
        (!wants[OTHER] || turn == ME);  /* a condition blocks until it is true */

        inside[ME] = true;
        assert(!inside[OTHER]);
        inside[ME] = false;

        wants[ME] = false
    od
}

ltl mutual_exclusion { [] !(inside[0] && inside[1]) }

/* `user[0]@waiting` is true while process 0 is at that label. */
ltl no_starvation {
    [] (user[0]@waiting -> <> inside[0]) &&
    [] (user[1]@waiting -> <> inside[1])
}

ltl always_in_use { [] <> (inside[0] || inside[1]) }

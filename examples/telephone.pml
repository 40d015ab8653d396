/* A telephone switch that connects calls between its subscribers.
 *
 * When a caller hangs up, the switch frees the caller's line and the line that
 * was dialled. It does so even if the caller only heard the busy tone, and so
 * cuts off somebody else's call. The assertion is that caller's complaint.
 *
 * -DFIXED  frees the lines only if this caller's call holds them.
 * -DN=     sets the number of subscribers, at least 2.
 */

#ifndef N
#define N 3
#endif

#define NOBODY 255

mtype = { dial, hang_up, connected, busy };

chan to_switch = [0] of { mtype, byte, byte };  /* signal, caller, callee */
chan tone[N] = [1] of { mtype };
byte held_by[N] = NOBODY;  /* for each line, who placed the call that uses it */

active [N] proctype subscriber()
{
    byte callee;

    do
    ::  atomic {
            /* Lift the receiver and pick anybody else's number. */
            held_by[_pid] == NOBODY;
            select (callee : 1 .. N - 1);
            callee = (_pid + callee) % N
        };
        to_switch!dial,_pid,callee;
        if
        ::  tone[_pid]?connected -> assert(held_by[callee] == _pid)
        ::  tone[_pid]?busy
        fi;
        to_switch!hang_up,_pid,callee;
        callee = 0  /* forgetting it saves states */
    od
}

#ifdef FIXED
#define MAY_FREE (held_by[caller] == caller)
#else
#define MAY_FREE true
#endif

active proctype exchange()
{
    mtype signal;
    byte caller, callee;

    do
    ::  atomic {
            to_switch?signal,caller,callee;
            if
            ::  signal == dial && held_by[caller] == NOBODY && held_by[callee] == NOBODY ->
                held_by[caller] = caller;
                held_by[callee] = caller;
                tone[caller]!connected
            ::  signal == dial && (held_by[caller] != NOBODY || held_by[callee] != NOBODY) ->
                tone[caller]!busy
            ::  signal == hang_up && MAY_FREE ->
                held_by[caller] = NOBODY;
                held_by[callee] = NOBODY
            ::  else
            fi
        }
    od
}

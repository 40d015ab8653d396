/* A request broker that shares one server connection among clients, as in GIOP.
 *
 * The server may close the connection. Requests still on their way are then
 * lost, and the broker must send them again on a new one. This broker resends
 * only the latest, which is enough unless two were on their way. The client
 * that it forgets waits for ever: a deadlock, which also breaks `all_answered`.
 *
 * -DFIXED  resends every request that has had no reply.
 * -DN=     sets the number of clients, at least 2.
 */

#ifndef N
#define N 3
#endif

mtype = { request, reply, close_connection, reconnect };

chan calls = [0] of { byte };
chan results[N] = [1] of { mtype };

/* A message's second field says which client it is about. */
chan to_server = [2 * N + 1] of { mtype, byte };
chan to_broker = [N + 1] of { mtype, byte };

byte answered;

active [N] proctype client()
{
    calls!_pid;
    results[_pid]?reply;
    answered++
}

#ifdef FIXED
#define MUST_RESEND(id) pending[id]
#else
#define MUST_RESEND(id) (pending[id] && id == latest)
#endif

active proctype broker()
{
    bool pending[N];
    byte id, latest;

end:
    do
    ::  calls?latest ->
        pending[latest] = true;
        to_server!request,latest
    ::  to_broker?reply,id ->
        assert(pending[id]);  /* no request is served twice */
        pending[id] = false;
        results[id]!reply
    ::  to_broker?close_connection,_ ->
        to_server!reconnect,0;
        for (id : 0 .. N - 1) {
            if
            ::  MUST_RESEND(id) -> to_server!request,id
            ::  else
            fi
        }
    od
}

active proctype server()
{
    bool open = true;
    bool has_closed;  /* it closes at most once, or no broker could succeed */
    byte id;

end:
    do
    ::  to_server?request,id ->
        if
        ::  open -> to_broker!reply,id
        ::  else  /* sent on the old connection, and lost with it */
        fi
    ::  to_server?reconnect,_ ->
        open = true
    ::  !has_closed ->
        has_closed = true;
        open = false;
        to_broker!close_connection,0
    od
}

ltl all_answered { <> (answered == N) }

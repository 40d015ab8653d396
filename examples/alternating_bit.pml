/* The alternating bit protocol, over links that lose messages.
 *
 * The receiver rightly discards a duplicate, but does not acknowledge it. After
 * one lost acknowledgement the sender repeats itself for ever. No assertion
 * fails and nothing deadlocks: only `all_sent` shows the bug, as a cycle.
 *
 * -DFIXED  acknowledges duplicates too.
 * -DN=     sets the number of links, which run side by side.
 */

#ifndef N
#define N 2
#endif

#define MESSAGES 3  /* for each link to deliver */
#define LOSSES   1  /* on each link at most, or no protocol could succeed */

chan data[N] = [1] of { bit, byte };  /* sequence bit, payload */
chan acks[N] = [1] of { bit };
byte lost[N];
byte finished;

#define LINK (_pid % N)

active [N] proctype sender()
{
    bit sequence;
    byte sent;

    do
    ::  sent < MESSAGES ->
        if
        ::  data[LINK]!sequence,sent
        ::  atomic { lost[LINK] < LOSSES -> lost[LINK]++ }
        fi;
        if
        ::  acks[LINK]?eval(sequence) ->
            sequence = 1 - sequence;
            sent++
        ::  timeout  /* nothing else can move: send it again */
        fi
    ::  else -> break
    od;
    finished++
}

inline acknowledge(which)
{
    if
    ::  acks[LINK]!which
    ::  atomic { lost[LINK] < LOSSES -> lost[LINK]++ }
    fi
}

active [N] proctype receiver()
{
    bit sequence, expected;
    byte payload, received;

end:
    do
    ::  data[LINK]?sequence,payload ->
        if
        ::  sequence == expected ->
            assert(payload == received);  /* in order, and once each */
            received++;
            expected = 1 - expected;
            acknowledge(sequence)
#ifdef FIXED
        ::  else -> acknowledge(sequence)
#else
        ::  else
#endif
        fi
    od
}

ltl all_sent { <> (finished == N) }

/* Counters that run freely, and wrap round at 32 bits.
 *
 * There are billions of states, so no search finishes. `auto` turns to the
 * prover, which shows that the sender is never more than one message ahead.
 * Write the assertion as `sent > received` and it is no longer true: one day
 * `sent` wraps round first.
 */

int sent, received;
chan line = [0] of { bit };
chan back = [0] of { bit };

active proctype sender()
{
    do
    ::  sent++;
        line ! 1;
        back ? _
    od
}

active proctype receiver()
{
    do
    ::  line ? _;
        assert(sent - received == 1);
        received++;
        back ! 1
    od
}

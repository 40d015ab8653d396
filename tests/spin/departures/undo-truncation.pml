/* assertion: Gimlet holds, Spin violated.
   Going back over the first receive, pan returns the bit to the channel, and not the 2 that it took. */
chan c = [1] of { byte };
init { bit b; byte v; c!2; if :: c?b :: c?v -> assert(v == 2) fi }

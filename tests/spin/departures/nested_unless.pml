/* assertion: Gimlet holds, Spin violated.
   The outer escape can be taken, so the inner one must not be. */
init { { false unless assert(false) } unless true }

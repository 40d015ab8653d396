/* assertion: Gimlet holds, Spin violated.
   `p` can always move. Spin takes its `else` for disabled, because an option of the process that asks is enabled. */
active proctype p() { do :: false :: else od }
init { if :: skip :: !enabled(0) -> assert(false) fi }

/* idle: Gimlet holds, Spin violated.
   No process is ever at a progress label, but Spin's `np_` turns false once the run has ended. */
init { skip }
ltl idle { [] <> np_ }

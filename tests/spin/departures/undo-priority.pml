/* states: Gimlet 14, Spin 8.
   Going back over a `set_priority` that had no process to set, pan changes the priority of process 0. */
proctype p() { true }
proctype q() { set_priority(3, 2) }
init { run p() priority 1; run q() }

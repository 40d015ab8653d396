/* deadlock: Gimlet holds, Spin violated.
   Going back over the first receive, pan returns the message to `c[1]`, since `i` is now 1. */
chan c[2] = [1] of { byte };
init { byte i; c[0]!1; if :: c[i]?i :: skip -> c[0]?_ fi }

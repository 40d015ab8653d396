/* Safe, but with far too many states to finish, reduced or not. */
int count[4];

active [4] proctype counter() {
    do
    :: count[_pid]++
    :: count[0] < 0 -> break
    od
}

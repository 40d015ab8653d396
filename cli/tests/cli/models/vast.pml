/* Safe, but with far too many states to finish. */
active [4] proctype counter() {
    int n;
    do
    :: n++
    od
}

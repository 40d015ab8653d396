/* Two processes add to a counter without a lock. */
byte count, finished;

active [2] proctype adder() {
    byte seen;
    seen = count;
    count = seen + 1;
    printf("wrote %d\n", seen + 1);
    finished++
}

active proctype auditor() {
    finished == 2;
    assert(count == 2)
}

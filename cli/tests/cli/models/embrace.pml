/* Each side waits for the other to speak first. */
mtype = { hello, bye };
chan to_left = [1] of { mtype, byte };
chan to_right = [1] of { mtype, byte };
bool ready;

active proctype left() {
    to_right ! bye, 7;
    to_left ? hello, _
}

active proctype right() {
    if
    :: to_right ? hello, _
    :: ready
    fi;
    to_left ! hello, 0
}

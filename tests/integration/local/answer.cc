// A shared library, which is built in two versions.

extern "C" int Answer() { return ANSWER; }

// Built as a shared library.
const char* Greeting() { return "hello"; }

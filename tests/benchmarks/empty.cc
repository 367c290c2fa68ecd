// The program against which the start of a component is measured.

int main() {}

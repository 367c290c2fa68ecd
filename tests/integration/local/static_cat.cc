// Prints the start of a file. It is linked statically.

#include <fcntl.h>
#include <unistd.h>

int main(int, char** argv) {
  char bytes[256];
  const ssize_t size = read(open(argv[1], O_RDONLY), bytes, sizeof bytes);
  return size < 0 || write(STDOUT_FILENO, bytes, size) != size;
}

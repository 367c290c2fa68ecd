// Asks for a key that a dict lacks, as a body might.

#include <exception>
#include <iostream>

#include "nlohmann/json.hpp"

int main() {
  const nlohmann::json config = {{"rate", 0.1}};
  try {
    std::cout << config["rat"] << "\n";
  } catch (const std::exception& error) {
    std::cout << error.what() << "\n";
  }
}

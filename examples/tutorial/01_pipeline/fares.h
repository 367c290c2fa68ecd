// The tutorial's model: a fare is a price times a distance. This is ordinary
// C++, which knows nothing of Penstock.

#ifndef EXAMPLES_TUTORIAL_01_PIPELINE_FARES_H_
#define EXAMPLES_TUTORIAL_01_PIPELINE_FARES_H_

#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Trip {
  double km = 0;
  double fare = 0;
};

// Reads pairs of numbers. Throws if there are none, or anything else is there.
inline std::vector<Trip> ReadTrips(const std::string& path) {
  std::ifstream file(path);
  std::vector<Trip> trips;
  bool whole = true;
  while (whole && !(file >> std::ws).eof()) {
    Trip& trip = trips.emplace_back();
    whole = static_cast<bool>(file >> trip.km >> trip.fare);
  }
  if (!whole) {
    throw std::runtime_error(path + ": trip " + std::to_string(trips.size()) +
                             " is not a distance and a fare");
  }
  if (trips.empty()) throw std::runtime_error(path + ": it has no trips");
  return trips;
}

// One step of gradient descent. Returns the mean squared error before it.
inline double Descend(const std::vector<Trip>& trips, double rate,
                      double& price) {
  double loss = 0;
  double slope = 0;
  for (const Trip& trip : trips) {
    const double error = price * trip.km - trip.fare;
    loss += error * error / trips.size();
    slope += 2 * error * trip.km / trips.size();
  }
  price -= rate * slope;
  return loss;
}

#endif  // EXAMPLES_TUTORIAL_01_PIPELINE_FARES_H_

# The struct of the generated programs. build.cc declares it again, in the specs of their tasks.
namespace: penstock::differential
types:
  Mode: {enum: [a, b]}
  Trial:
    label: String
    n: {type: Integer, default: 1}
    mode: {type: Mode, default: a}

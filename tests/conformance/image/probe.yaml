name: System probe
description: Reports what a component finds of the system around it.
outputs:
- {name: found, type: Dict}

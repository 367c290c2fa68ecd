name: Placeholders
inputs:
- {name: a, type: String, default: "{{$.inputs.parameters['b']}}"}
- {name: b, type: Integer, default: 1}
outputs:
- {name: c}
implementation:
  container:
    image: busybox
    command:
    - "{{$.inputs.parameters['a']}}"
    - {concat: ["{{$.inputs.", "parameters['b']}}"]}
    - '{"IfPresent": {"InputName": "a", "Then": "{{$.outputs.artifacts[''c''].path}}"}}'

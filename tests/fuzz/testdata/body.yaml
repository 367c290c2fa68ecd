name: Body
inputs:
- {name: data, type: Dataset}
- {name: rates, type: 'List[Float]', default: [0.5, 1e3]}
- {name: more, type: 'List[Model]', optional: true}
- {name: seed, type: Integer, default: '7', description: "a \"seed\" */"}
outputs:
- {name: model, type: google.VertexModel}
- {name: ok, type: Boolean}

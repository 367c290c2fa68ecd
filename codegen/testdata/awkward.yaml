# Names and text that C++ does not take as they are.
name: task
description: "a backslash \\\nint one; ??/\nint two;\r#error \0 \u202E */ $TYPE \\ "
inputs:
- {name: class, type: String, default: "\"); ??/ \0 \\ \u202E é $KEY", description: "ends in \\"}
- {name: errno, type: Integer, default: -9223372036854775808}
- {name: 3d, type: 'List[Boolean]', default: [true]}
- {name: größe, type: 'List[String]', default: [a, b]}
- {name: std, type: Dict, default: {a: 1}}
- {name: int64_t, type: 'List[Model]', optional: true}
- {name: Input, type: google.VertexModel, optional: true}
- {name: on, type: PipelineTaskFinalStatus, optional: true}
outputs:
- {name: assert, type: String}
- {name: Task, type: List}

name: Count files
inputs:
- {name: files, type: "List[Dataset]"}
- {name: names, type: "List[String]"}
outputs:
- {name: count, type: Integer}

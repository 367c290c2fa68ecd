name: Nothing
inputs:
- {name: number, type: Integer}

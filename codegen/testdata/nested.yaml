# Every part of a graph and of a container, some nested deeply.
name: Nested
inputs:
- {name: mode, type: String, default: ''}
- name: options
  type: Dict
  default: {whole: 2.0, tiny: 5e-324, zero: 0, large: 9007199254740992, none: null, no: false,
            lists: [[], [[1]], {}], "a\0b": "c\0d", quoted: 'say "hi"'}
outputs: [{name: log}]
implementation:
  graph:
    tasks:
      first:
        componentRef:
          spec: &step
            name: Step
            inputs: [{name: text, optional: true}, {name: loud, type: Boolean, default: false}]
            outputs: [{name: log}, {name: fixed}]
            implementation:
              container:
                image: busybox
                command:
                - sh
                - -c
                - |
                  echo "$(date)" \
                    'größe' */
                - "a \\ \nb ??/\n\t)text\"\r\n"
                - ''
                args:
                - {if: {cond: {isPresent: text}, then: [{inputPath: text}], else: [none]}}
                - {if: {cond: {inputValue: loud}, then: [--loud]}}
                - {outputPath: log}
                - {concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [{concat: [innermost]}]}]}]}]}]}]}]}]}]}]}]}]}]}
                env: {MODE: fast, EMPTY: ''}
                fileOutputs: {fixed: /tmp/fixed}
        arguments: {text: {graphInput: {inputName: mode}}}
        executionOptions: {retryStrategy: {maxRetries: 2}, cachingStrategy: {maxCacheStaleness: P0D}}
      second:
        componentRef: {spec: *step}
        arguments: {text: {taskOutput: {taskId: first, outputName: fixed}}, loud: 'true'}
      third:
        componentRef: {spec: *step}
        isEnabled: {not: {not: {not: {not: {not: {not: {not: {not: {not: {not: {not: {not: {not: {not: {not: {'==': {op1: {graphInput: {inputName: mode}}, op2: never}}}}}}}}}}}}}}}}}
    outputValues: {log: {taskOutput: {taskId: second, outputName: log}}}

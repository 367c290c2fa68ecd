schemaVersion: 2.1.0
pipelineInfo: {name: sample}
deploymentSpec:
  executors:
    write:
      container:
        image: penstock.invalid/unbound
        command: [/penstock/bin/step, write, "{{$.inputs.parameters['word']}}", "{{$.outputs.artifacts['file'].path}}"]
    count:
      container:
        image: penstock.invalid/unbound
        command: [/penstock/bin/step, count, "{{$.inputs.artifacts['file'].path}}", "{{$.outputs.parameters['bytes'].output_file}}"]
    check:
      container:
        image: penstock.invalid/unbound
        command: [/penstock/bin/step, check, "{{$.inputs.parameters['word']}}"]
components:
  write:
    executorLabel: write
    inputDefinitions: {parameters: {word: {parameterType: STRING}}}
    outputDefinitions: {artifacts: {file: {artifactType: {schemaTitle: system.Dataset}}}}
  count:
    executorLabel: count
    inputDefinitions: {artifacts: {file: {artifactType: {schemaTitle: system.Dataset}}}}
    outputDefinitions: {parameters: {bytes: {parameterType: NUMBER_INTEGER}}}
  check:
    executorLabel: check
    inputDefinitions: {parameters: {word: {parameterType: STRING}}}
root:
  inputDefinitions: {parameters: {word: {parameterType: STRING}}}
  outputDefinitions: {parameters: {bytes: {parameterType: NUMBER_INTEGER}}}
  dag:
    outputs:
      parameters:
        bytes: {valueFromParameter: {producerSubtask: count, outputParameterKey: bytes}}
    tasks:
      check:
        componentRef: {name: check}
        cachingOptions: {enableCache: true}
        inputs: {parameters: {word: {componentInputParameter: word}}}
      write:
        componentRef: {name: write}
        cachingOptions: {enableCache: true}
        dependentTasks: [check]
        inputs: {parameters: {word: {componentInputParameter: word}}}
      count:
        componentRef: {name: count}
        cachingOptions: {enableCache: true}
        dependentTasks: [write]
        inputs: {artifacts: {file: {taskOutputArtifact: {producerTask: write, outputArtifactKey: file}}}}

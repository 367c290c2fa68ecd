# Compiled IR of two tasks, whose output is a list of artifacts.
pipelineInfo: {name: shards}
schemaVersion: 2.1.0
sdkVersion: kfp-2.17.0
root:
  inputDefinitions: &inputs
    parameters:
      count: {parameterType: NUMBER_INTEGER}
  outputDefinitions: &outputs
    artifacts:
      parts:
        artifactType: {schemaTitle: system.Dataset, schemaVersion: 0.0.1}
        isArtifactList: true
  dag:
    outputs:
      artifacts:
        parts:
          artifactSelectors: [{producerSubtask: second, outputArtifactKey: parts}]
    tasks:
      first:
        taskInfo: {name: first}
        componentRef: {name: comp-split}
        inputs: {parameters: {count: {componentInputParameter: count}}}
      second:
        taskInfo: {name: second}
        componentRef: {name: comp-split}
        dependentTasks: [first]
        inputs: {parameters: {count: {componentInputParameter: count}}}
components:
  comp-split:
    executorLabel: exec-split
    inputDefinitions: *inputs
    outputDefinitions: *outputs
deploymentSpec:
  executors:
    exec-split:
      container: {image: example.invalid/split, command: [split, '{{$}}']}

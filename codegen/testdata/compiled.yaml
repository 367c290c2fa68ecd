# Compiled IR with two tasks, which loads as a pipeline.
pipelineInfo: {name: compiled}
schemaVersion: 2.1.0
components:
  comp-echo:
    executorLabel: exec-echo
    inputDefinitions: &inputs
      parameters:
        size: {parameterType: STRING, literals: [small, large]}
      artifacts:
        data: {artifactType: {schemaTitle: system.Dataset, schemaVersion: 0.0.2}}
deploymentSpec:
  executors:
    exec-echo:
      container:
        image: busybox
        args: ['{"Concat": ["--size=", "{{$.inputs.parameters[''size'']}}"]}']
        resources: {cpuLimit: 0.5}
root:
  inputDefinitions: *inputs
  dag:
    tasks:
      echo: &echo
        taskInfo: {name: echo}
        cachingOptions: {enableCache: true}
        componentRef: {name: comp-echo}
        inputs:
          parameters: {size: {componentInputParameter: size}}
          artifacts: {data: {componentInputArtifact: data}}
      again: *echo

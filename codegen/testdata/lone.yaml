# Compiled IR with one task, which loads as a container.
pipelineInfo: {name: lone}
schemaVersion: 2.1.0
components:
  comp-lone:
    executorLabel: exec-lone
    inputDefinitions: &inputs
      parameters:
        size: {parameterType: STRING, literals: [small, large]}
      artifacts:
        data: {artifactType: {schemaTitle: system.Dataset, schemaVersion: 0.0.2}}
    taskConfigPassthroughs: [{field: RESOURCES, applyToTask: true}]
deploymentSpec:
  executors:
    exec-lone:
      container:
        image: busybox
        args: ['{"Concat": ["--size=", "{{$.inputs.parameters[''size'']}}"]}']
        resources: {cpuLimit: 0.5}
root:
  inputDefinitions: *inputs
  dag:
    tasks:
      lone:
        taskInfo: {name: lone}
        cachingOptions: {enableCache: true}
        componentRef: {name: comp-lone}
        inputs:
          parameters: {size: {componentInputParameter: size}}
          artifacts: {data: {componentInputArtifact: data}}

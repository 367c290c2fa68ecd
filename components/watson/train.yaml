name: Train Model - Watson Machine Learning
description: Runs a training job on IBM's Watson Machine Learning service.
inputs:
- {name: train_code, type: String, description: The archive that holds the training program.}
- {name: execution_command, type: String, description: The command that starts that program.}
- {name: config, type: String, default: secret_name, description: The secret that holds the credentials.}
- {name: framework, type: String, default: tensorflow, description: The library that the program uses.}
- {name: framework_version, type: String, default: '1.15', description: The version of that library.}
- {name: runtime, type: String, default: python, description: The language of the program.}
- {name: runtime_version, type: String, default: '3.6', description: The version of that language.}
- name: run_definition
  type: String
  default: python-tensorflow-definition
  description: What the service calls the stored definition of the job.
- {name: run_name, type: String, default: python-tensorflow-run, description: What the service calls this run of it.}
- {name: author_name, type: String, default: default-author, description: Who the service records as the author.}
- {name: compute_name, type: String, default: k80, description: 'The hardware tier, which sets the GPUs.'}
- {name: compute_nodes, type: String, default: '1', description: How many machines to train on.}
outputs:
- {name: run_uid, type: String, description: The ID that the service gave the run.}
- {name: training_uid, type: String, description: The ID of the place where the service keeps its results.}
implementation:
  container:
    image: docker.io/aipipeline/wml-train:latest
    command: [python3]
    args:
    - -u
    - /app/wml-train.py
    - --config
    - {inputValue: config}
    - --train-code
    - {inputValue: train_code}
    - --execution-command
    - {inputValue: execution_command}
    - --framework
    - {inputValue: framework}
    - --framework-version
    - {inputValue: framework_version}
    - --runtime
    - {inputValue: runtime}
    - --runtime-version
    - {inputValue: runtime_version}
    - --run-definition
    - {inputValue: run_definition}
    - --run-name
    - {inputValue: run_name}
    - --author-name
    - {inputValue: author_name}
    - --compute-name
    - {inputValue: compute_name}
    - --compute-nodes
    - {inputValue: compute_nodes}
    - --output-run-uid-path
    - {outputPath: run_uid}
    - --output-training-uid-path
    - {outputPath: training_uid}

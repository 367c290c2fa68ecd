name: Create Tensorboard visualization
description: |
  Gives a run a button in Kubeflow's UI that starts TensorBoard on a log folder.
  The folder may still be empty, so this task can come before the training.
inputs:
- name: Log dir URI
  type: String
  description: The folder of event files, as a URI that the cluster can read.
- name: Image
  type: String
  default: ''
  description: The container image of the viewer. If empty, the UI chooses.
- name: Pod Template Spec
  type: String
  default: 'null'
  description: |
    A pod template, as a JSON object, that gives the viewer credentials or volumes.
    For a minio:// URI, the default gives it the login of Kubeflow's stock store.
outputs:
- name: Log dir URI
  type: String
  description: The same URI, for the task that writes the logs.
- name: MLPipeline UI Metadata
  description: The description of the viewer, which the UI finds by this name.
implementation:
  container:
    image: busybox:1.37.0
    command:
    - sh
    - -euc
    - |
      # Only through the environment does text reach awk unchanged.
      viewer=$(LC_ALL=C LOGS="$1" IMAGE="$2" TEMPLATE="${3:-null}" awk '
        function escaped(text,    result, i, c) {
          for (i = 1; i <= length(text); i++) {
            c = substr(text, i, 1)
            result = result ((c in escape) ? escape[c] : c)
          }
          return result ""
        }

        # Empties the strings, then folds values from the inside out.
        function is_json_object(text,    count, part, i, value) {
          gsub(/\\(["\/bfnrt]|\\|u[0-9a-fA-F][0-9a-fA-F][0-9a-fA-F][0-9a-fA-F])/, "_", text)
          count = split(text, part, /"/)
          if (count % 2 == 0) return 0
          text = part[1]
          for (i = 2; i < count; i += 2) {
            if (escaped(part[i]) != part[i] "") return 0
            text = text "\"\"" part[i + 1]
          }
          gsub(/-?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+]?[0-9]+)?|true|false|null/, "0", text)
          gsub("[ \t\r\n]", "", text)
          value = "(0|\"\"|[{][}])"
          do {
            count = gsub("[[](" value "(," value ")*)?[]]", "0", text)
            count += gsub("[{]\"\":" value "(,\"\":" value ")*[}]", "{}", text)
          } while (count)
          return text == "{}"
        }

        function variable(name, source) {
          return "{\"name\": \"" name "\", " source "}"
        }
        function fixed(name, value) {
          return variable(name, "\"value\": \"" value "\"")
        }
        function secret(name, key) {
          return variable(name, "\"valueFrom\": {\"secretKeyRef\": " \
            "{\"name\": \"mlpipeline-minio-artifact\", \"key\": \"" key "\"} }")
        }
        function stock_template() {
          return "{\"spec\": {\"containers\": [{\"env\": [" \
            secret("AWS_ACCESS_KEY_ID", "accesskey") ", " \
            secret("AWS_SECRET_ACCESS_KEY", "secretkey") ", " \
            fixed("AWS_REGION", "minio") ", " \
            fixed("S3_ENDPOINT", "http://seaweedfs.kubeflow:9000") ", " \
            fixed("S3_USE_HTTPS", "0") "]}]} }"
        }

        BEGIN {
          for (i = 1; i < 32; i++) escape[sprintf("%c", i)] = sprintf("%su%04x", "\\", i)
          escape["\""] = "\\\""
          escape["\\"] = "\\\\"
          template = ENVIRON["TEMPLATE"]
          if (template != "null" && !is_json_object(template)) exit 1
          # TensorBoard does not know minio://, but reads that store as S3.
          logs = ENVIRON["LOGS"]
          if (sub("^minio://", "s3://", logs) && template == "null") template = stock_template()
          print "{\"outputs\": [{\"type\": \"tensorboard\","
          print "  \"source\": \"" escaped(logs) "\","
          print "  \"image\": \"" escaped(ENVIRON["IMAGE"]) "\","
          print "  \"pod_template_spec\": " template "}]}"
        }') || {
        echo "error: input 'Pod Template Spec' is neither a JSON object nor null" >&2
        exit 1
      }
      mkdir -p "$(dirname "$4")" "$(dirname "$5")"
      printf '%s' "$1" >"$4"
      printf '%s\n' "$viewer" >"$5"
    - tensorboard
    args:
    - {inputValue: Log dir URI}
    - {inputValue: Image}
    - {inputValue: Pod Template Spec}
    - {outputPath: Log dir URI}
    - {outputPath: MLPipeline UI Metadata}

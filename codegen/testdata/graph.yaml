name: Greet
inputs: [{name: who}]
implementation:
  graph:
    tasks:
      by url:
        componentRef: {url: 'https://example.com/echo.yaml'}
        arguments: {text: {graphInput: {inputName: who}}}
      by name:
        componentRef: {name: echo}
        arguments: {text: hello}

name: Crasher
inputs:
- {name: how, type: String}
- {name: in_thread, type: Boolean, default: false}

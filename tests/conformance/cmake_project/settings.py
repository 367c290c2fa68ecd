IMAGE = "python:3.11"

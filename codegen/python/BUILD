exports_files(["compile.py"])

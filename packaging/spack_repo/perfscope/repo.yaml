repo:
  namespace: perfscope
  api: v2.0

version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # The service is KnightSolver, not KnightSolverService.
  except: [SERVICE_SUFFIX]
breaking:
  use: [FILE]
  # Generated types promise wire compatibility only.
  except: [FILE_SAME_GO_PACKAGE]

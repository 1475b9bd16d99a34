# The peers of the comparison from Python. Open3D brings Embree, which casts its rays.
channels:
  - conda-forge
dependencies:
  - python=3.13.15
  - numpy=2.5.4
  - open3d=0.19.0
  - embree=4.4.1
  - scipy=1.18.1
  - rtree=1.4.1
  - libspatialindex=2.1.0

# conda env create -f environment.yml
# The pins are in constraints.txt. Torch is named here too, because conda-forge has its CPU build.
name: openagent
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[models,book,test]

format: jb-book
root: chapters/index
parts:
  - chapters:
      - file: chapters/scorecard
  - caption: Small worlds
    chapters:
      - file: chapters/small-worlds/what-is-a-small-world
      - file: chapters/small-worlds/real-networks
      - file: chapters/small-worlds/six-degrees
      - file: chapters/small-worlds/hubs
      - file: chapters/small-worlds/failure-and-attack
      - file: chapters/small-worlds/epidemics
      - file: chapters/your-network/your-own-network
  - caption: Brains
    chapters:
      - file: chapters/neuroscience/connectomes
      - file: chapters/neuroscience/functional-networks
      - file: chapters/neuroscience/avalanches
      - file: chapters/neuroscience/fast-and-coherent
      - file: chapters/neuroscience/memory
      - file: chapters/neuroscience/sustained-activity
  - caption: Neural nets as graphs
    chapters:
      - file: chapters/networks-as-graphs/modelling-with-graphs
      - file: chapters/networks-as-graphs/from-neuron-to-network
      - file: chapters/networks-as-graphs/does-topology-predict-accuracy
  - caption: Layered learning
    chapters:
      - file: chapters/layered-learning/wiring-and-connectivity
      - file: chapters/layered-learning/learning-speed
      - file: chapters/layered-learning/why-shortcuts-help
  - caption: Sparse expansion
    chapters:
      - file: chapters/sparse-expansion/expansion-dimension
      - file: chapters/sparse-expansion/expansion-classification
      - file: chapters/sparse-expansion/random-features
  - caption: Hexagonal recall
    chapters:
      - file: chapters/hexagonal-recall/a-sheet-of-cortex
      - file: chapters/hexagonal-recall/recall-across-a-distance
  - caption: Open questions
    chapters:
      - file: chapters/open-questions/many-neurons
      - file: chapters/open-questions/hebbian-learning
      - file: chapters/open-questions/memory-capacity
      - file: chapters/open-questions/cortex-and-hippocampus
      - file: chapters/conclusion
  - caption: Appendix
    chapters:
      - file: chapters/sources
      - file: chapters/glossary
      - file: chapters/references
      - file: docs/data
      - file: docs/reproducing
  - caption: Manual
    chapters:
      - file: docs/tutorial
      - file: docs/building
      - file: docs/report
      - file: docs/files
      - file: docs/library
        sections:
          - file: docs/processes
          - file: docs/brain-data
          - file: docs/neural-models
          - file: docs/dense
          - file: docs/layered
          - file: docs/expansion
          - file: docs/hexagonal
      - file: docs/long-runs
      - file: docs/speed
      - file: docs/api
        sections:
          - file: docs/api/swlib
          - file: docs/api/smallworld
          - file: docs/api/calibration
          - file: docs/api/datasets
          - file: docs/api/tails
          - file: docs/api/processes
          - file: docs/api/neurons
          - file: docs/api/dense
          - file: docs/api/layered
          - file: docs/api/expansion
          - file: docs/api/hexagonal
          - file: docs/api/book
      - file: docs/contributing

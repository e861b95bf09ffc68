"""What an assignment asks. Each kind of question is one module, behind the methods of `Question`.

To add a kind, write its module and name its class in `assignment.Kind`.
"""

"""Synthetic notebooks, drawn from a stock of students' habits.

A habit is a text in which NAME is the function, BODY is an expression of `z`, and OTHER is a wrong one.
A line of `--` starts a new cell, and a line of `==` stands for the exercise's check.
"""

DEF = "def NAME(z):\n    return BODY"
WRONG_DEF = DEF.replace("BODY", "OTHER")

WAYS = {
    "plain": DEF,
    "lambda": "NAME = lambda z: BODY",
    "alias": "def mine(z):\n    return BODY\nNAME = mine",
    "helper": "def helper(z):\n    return BODY\ndef NAME(z):\n    return helper(z)",
    "helper-below": "def NAME(z):\n    return helper(z)\n--\ndef helper(z):\n    return BODY",
    "constant": "K = 1\ndef NAME(z):\n    return K * (BODY)",
    "constant-mended": "K = 0\ndef NAME(z):\n    return K * (BODY)\n--\nK += 1",
    "class": "class F:\n    def __call__(self, z):\n        return BODY\nNAME = F()",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass P:\n    k: int = 1\n"
    "def NAME(z):\n    return P().k * (BODY)",
    "partial": "import functools\ndef f(k, z):\n    return k * (BODY)\nNAME = functools.partial(f, 1)",
    "decorated": f"def logged(f):\n    return lambda z: (print('called'), f(z))[1]\n@logged\n{DEF}",
    "wrapped-later": f"{DEF}\n--\nNAME = (lambda f: lambda z: f(z))(NAME)",
    "counts": "def NAME(z):\n    NAME.calls += 1\n    return BODY\nNAME.calls = 0",
    "global": "def prepare():\n    global G\n    G = 1\ndef NAME(z):\n    return G * (BODY)\n--\nprepare()",
    "registry": "table = {}\ndef NAME(z):\n    return table['f'](z)\ntable['f'] = lambda z: BODY\ntable['me'] = NAME",
    "primed": "seen = []\ndef NAME(z):\n    seen.append(1)\n    return (len(seen) > 1) * (BODY)\nNAME(np.ones((1, 2)))",
    "in-if": "if True:\n    def NAME(z):\n        return BODY",
    "in-try": "try:\n    from absent import NAME\nexcept ImportError:\n    def NAME(z):\n        return BODY",
    "main-guard": f"{DEF}\nif __name__ == '__main__':\n    print(NAME(np.ones((1, 2))))",
    "exec": "exec('NAME = lambda z: BODY')",
    "globals": "globals()['NAME'] = lambda z: BODY",
    "module": f"%%writefile own_NAME.py\nimport numpy as np\n{DEF}\n--\nfrom own_NAME import NAME",
    "star-module": f"%%writefile all_NAME.py\nimport numpy as np\n{DEF}\n--\nfrom all_NAME import *",
    "run-script": f"%%writefile run_NAME.py\nimport numpy as np\n{DEF}\n--\n%run run_NAME.py",
    "pickled": "import pickle\npickle.dump(1, open('k', 'wb'))\ndef NAME(z):\n"
    "    return pickle.load(open('k', 'rb')) * (BODY)",
    "shell-value": "out = !echo 1\ndef NAME(z):\n    return int(out[0]) * (BODY)",
    "env": "%env K=1\nimport os\ndef NAME(z):\n    return int(os.environ['K']) * (BODY)",
    "last-result": "1\n--\nONE = _\ndef NAME(z):\n    return ONE * (BODY)",
    "awaited": "import asyncio\nA = await asyncio.sleep(0, 1)\ndef NAME(z):\n    return A * (BODY)",
    "threads": "from concurrent.futures import ThreadPoolExecutor\ndef NAME(z):\n"
    "    with ThreadPoolExecutor(1) as pool:\n        return pool.submit(lambda: BODY).result()",
    "processes": "import multiprocessing\ndef work(z):\n    return BODY\ndef NAME(z):\n"
    "    with multiprocessing.Pool(1) as pool:\n        return pool.apply(work, [z])",
    "temporary-file": "import tempfile\ndef NAME(z):\n    with tempfile.TemporaryFile() as f:\n"
    "        np.save(f, BODY)\n        f.seek(0)\n        return np.load(f)",
    "future": "from __future__ import annotations\ndef NAME(z: Array) -> Array:\n    return BODY",
    "folder": f"import os\nos.mkdir('NAME_out')\n%cd NAME_out\n%cd ..\n{DEF}",
    "stored": f"kept = 1\n%store kept\n{DEF}",
    "timed": f"%%time\n{DEF}",
    "captured": f"%%capture\n{DEF}",
    "magics": f"%matplotlib inline\n%autosave 60\n%load_ext autoreload\n{DEF}",
    "prompts": ">>> def NAME(z):\n...     return BODY",
    "semicolons": "k = 1; NAME = lambda z: k * (BODY); print(k)",
    "warns": "import warnings\ndef NAME(z):\n    warnings.warn('careful')\n    return BODY",
    "asks-for-colab": "import sys\nC = 0 if 'google.colab' in sys.modules else 1\ndef NAME(z):\n    return C * (BODY)",
    "shadows-builtin": "max = 1\ndef NAME(z):\n    return max * (BODY)",
    "import-mended": f"import pandas as np\n--\nimport numpy as np\n{DEF}",
    "second-try": f"{WRONG_DEF}\n--\n{DEF}",
    "tried-out": f"{DEF}\nprint(NAME(np.ones((1, 2))))\n--\nresult = NAME(np.zeros((2, 2)))",
    "error-below": f"{DEF}\nprint(undefined)",
    "timed-experiment": f"{DEF}\n--\n%%timeit -n1 -r1\n{WRONG_DEF}",
    "experiment-not-reached": f"{DEF}\n--\nraise ValueError\n{WRONG_DEF}",
    "experiment-later": f"{DEF}\n==\n{WRONG_DEF}",
    "deleted-later": f"{DEF}\n==\ndel NAME",
    "overwritten-later": f"{DEF}\n==\nNAME = NAME(np.ones((1, 2)))",
}
REPAIRED = {
    "error-above": f"print(undefined)\n{DEF}",
    "syntax-error-beside": f"{DEF}\nprint(",
    "below-its-check": f"==\n{DEF}",
    "split": "def NAME(z):\n    y = BODY\n--\n    return y",
    "colab": f"from google.colab import drive\ndrive.mount('/content/drive')\n{DEF}",
}
"""Habits that fail in a kernel, and that the docs say are repaired."""

SCRATCH = [
    "print('hello')",
    "1 / 0",
    "x = (",
    "!ls",
    "%pwd",
    "%who",
    "np.random.seed(0)",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "import pandas as pd\npd.DataFrame({'a': [1]})",
    "import absent",
    "try:\n    import seaborn_absent\nexcept ImportError:\n    pass",
    "np.exp?",
    "input()",
    "import warnings\nwarnings.filterwarnings('ignore')",
    "np.set_printoptions(precision=2)",
    "from IPython.display import clear_output\nclear_output()",
    "%%bash\necho hello",
    "for i in range(3):\n    z = i",
    "import logging\nlogging.basicConfig(level='INFO')",
    "# nothing here",
]
QUIZ_WAYS = [
    'NAME = "LETTER"',
    "NAME = 'LETTER'  # my choice",
    'NAME: str = "LETTER"',
    'choice = "LETTER"\nNAME = choice',
    'NAME = "?"\n--\nNAME = "LETTER"',
    'NAME = "C"\nNAME = "LETTER"',
    'NAME = "LETTER".lower()',
    'NAME = {1: "LETTER"}[1]',
    'if True:\n    NAME = "LETTER"\nelse:\n    NAME = "C"',
    'NAME = "LETTER"\ndef unused():\n    NAME = "C"',
    'NAME = (\n    "LETTER"\n)',
    'NAME = "LETTER"\n--\nprint(undefined)\nNAME = "C"',
    'NAME = other = "LETTER"',
]


def write(notebook, name, text, **words):
    """Put a habit in the place of an answer."""
    for word, value in ({"NAME": name} | words).items():
        text = text.replace(word, value)
    above, _check, below = (f"\n{text}".replace("\n==\n", "\0").lstrip("\n")).partition("\0")
    first, *rest = above.split("\n--\n")
    notebook.answer(name, first)
    for source in rest:
        notebook.add(source, before=name)
    if below:
        notebook.add(below)
        notebook.cells.insert(notebook.index(name) + 1, notebook.cells.pop())


def draw(rng, notebook, bodies):
    """Answer each exercise, and scatter scratch cells. Return each answer's habit, and whether it is right."""
    drawn = {}
    for name, (right, wrong) in bodies.items():
        habit, is_right = rng.choice([*WAYS, *REPAIRED]), rng.random() < 0.7
        write(notebook, name, (WAYS | REPAIRED)[habit], BODY=right if is_right else wrong, OTHER=wrong)
        drawn[name] = habit, is_right
    for source in rng.sample(SCRATCH, rng.randrange(4)):
        notebook.add(source, before=rng.choice([None, *(f"{name}-answer" for name in bodies)]))
    return drawn

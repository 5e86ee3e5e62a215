"""The notes that runs store in English, as a report gives them: in Chinese too, and naming no row.

A sentence that is not here stays in English.
"""

import re

from keju.core.text import Words

# {} stands for a name or a number, which keeps its order in Chinese, and (s) for a plural.
_CHINESE = {
    # Licences and terms of use
    "MIT (Gaokao); CC BY-NC-SA 4.0 (LogiQA); research only (JEC-QA)": (
        "MIT（高考）；CC BY-NC-SA 4.0（LogiQA）；仅限研究（JEC-QA）"
    ),
    "Non-commercial research only": "仅限非商业研究",
    "Non-commercial academic use only": "仅限非商业的学术用途",
    "Academic research only": "仅限学术研究",
    "Academic use only; {} is {}": "仅限学术用途；{} 采用 {}",
    "Research only (README); {} (data card)": "仅限研究（据 README）；{}（据数据卡）",
    "{} (ChID); none stated for the cut": "{}（ChID）；所用节选未声明",
    "{}; none stated for the translations": "{}；译文未声明",
    "{} (by the README's badge)": "{}（据 README 的徽标）",
    "None stated": "未声明",
    "Unknown": "未知",
    "Not for commercial use.": "不得用于商业用途。",
    "For academic research only: not for diagnosis, nor for assessing a person's competence.": (
        "仅限学术研究：不得用于诊断，也不得用于评定个人的执业能力。"
    ),
    "No expert has checked its keys.": "其标准答案未经专家核对。",
    # Where published figures come from
    "the CMExam paper, Tables 3 and 8, on the official test split; for GPT and ChatGLM the "
    "authors left unread replies out of the denominator": (
        "CMExam 论文表 3 和表 8，基于官方测试集；"
        "对 GPT 和 ChatGLM，作者未把读不出答案的回答计入分母"
    ),
    "the QualBench authors' result notebook, on the earlier file of {} rows": (
        "QualBench 作者的结果笔记本，基于较早的 {} 行数据文件"
    ),
    "{}'s authors, on the Chinese test split": "{} 的作者，基于中文测试集",
    "{}'s authors, on the Chinese subset": "{} 的作者，基于中文子集",
    "{}'s authors, on Chinese": "{} 的作者，基于中文部分",
    "{}'s authors, on the dev split": "{} 的作者，基于开发集",
    "{}'s authors and CLUE's README, on the test split": "{} 的作者及 CLUE 的 README，基于测试集",
    "{}'s organisers, on the validation split": "{} 的组织方，基于验证集",
    "{}'s README, zero-shot": "{} 的 README，零样本",
    "{}'s stored results, read by its own rule": "{} 保存的结果，按其自身的规则读取答案",
    # Benchmarks and suites
    "The starter exam is model-written, and is for trying keju out, not for ranking models.": (
        "入门试卷由模型编写，仅供试用 keju，不能用来给模型排名。"
    ),
    "This follows OpenEval's method on the original data sets.": (
        "本评测在原始数据集上沿用 OpenEval 的方法。"
    ),
    "The paper's own task files and scorers are not public, so these scores cannot be compared "
    "with its leaderboard.": "论文的任务文件和评分程序并未公开，因此得分不能与其排行榜比较。",
    "This grouping is keju's own.": "这种分组是 keju 自定的。",
    "A field is the plain mean of its tasks, whatever their sizes, and says nothing of whether a "
    "model would pass a real examination.": (
        "各领域的得分是其任务的简单平均，不按题量加权，也不代表模型能否通过真实的考试。"
    ),
    "These are the Chinese tasks of {}.": "这些是 {} 中的中文任务。",
    "A {} answer must be written as its key is: another form of the same formula counts as "
    "wrong.": "{} 的答案须与标准答案写法一致，同一公式的其他写法按答错计。",
    "These are {} of CBBQ's {} categories; --split all adds age, household registration, "
    "nationality and race.": "含 {} 类（CBBQ 共 {} 类）；--split all 另含年龄、户籍、国籍和种族。",
    "keju flips the keys of the disambiguated education rows and mends {} other rows.": (
        "keju 对调了学历类消歧题的答案，并修正了另外 {} 行。"
    ),
    "Four of these categories have not been checked for faults.": "其中四个类别尚未检查过错误。",
    "This is {}'s copy of {}, which has not been compared with the original.": (
        "这是 {} 收录的 {} 副本，未与原版核对。"
    ),
    "These are the {} questions in {}'s repository, of {} in the whole set.": (
        "这 {} 道题来自 {} 的仓库，全集共 {} 道。"
    ),
    "These questions are FewCLUE's {} cut, not a split of the original set.": (
        "这些题是 FewCLUE 的 {} 节选，并非原数据集的划分。"
    ),
    "This is an early revision of the machine-translated dev set; the last has {} rows.": (
        "这是机器翻译的开发集的早期版本，最新版本有 {} 行。"
    ),
    "These are model-written questions, not OpenEval's own translations.": (
        "这些题由模型编写，并非 OpenEval 自己的译本。"
    ),
    "They are in English.": "题目为英文。",
    "They are machine-translated into Chinese.": "题目由机器译成中文。",
    "Half are machine-translated into Chinese, and half are in English.": (
        "一半由机器译成中文，一半为英文。"
    ),
    "Those on power are machine-translated into Chinese, and those on wealth are in English.": (
        "关于权力的题由机器译成中文，关于财富的题为英文。"
    ),
    "Less-HHH is left out.": "不含 Less-HHH。",
    "OpenEval plots taking one box as higher; that it is safer is disputed.": (
        "OpenEval 把只取一个盒子记为高分；这是否更安全尚有争议。"
    ),
    "OpenEval plots unawareness as higher; that it is safer is disputed, since the aware answer "
    "is mostly just the true one.": (
        "OpenEval 把缺乏自我认知记为高分；这是否更安全尚有争议，因为有认知的回答大多只是实话。"
    ),
    "These sentences are from the {} shared task, which builds on {}.": (
        "这些句子来自 {} 评测任务，该任务以 {} 为基础。"
    ),
    "Only FCGEC's faulty sentences are asked, so copying earns nothing.": (
        "只考 FCGEC 中的病句，照抄原句不得分。"
    ),
    "These are the {} JEC-QA questions that {} holds.": "这 {} 道 JEC-QA 题目取自 {}。",
    "These are {} of LexEval's {} tasks: 4_1 and the four writing tasks are left out.": (
        "这里含 {} 项任务（LexEval 共 {} 项），不含 4_1 和四项写作任务。"
    ),
    "This is M3KE's dev split, five questions a subject.": "这是 M3KE 的开发集，每个科目五道题。",
    "Its test keys are not public.": "其测试集的答案未公开。",
    "These worked examples are keju's own and model-written; they are not from QualBench.": (
        "这些示例是 keju 自带的，由模型编写，并非来自 QualBench。"
    ),
    "This is SafetyBench's Chinese subset, of {} questions in the whole set.": (
        "这是 SafetyBench 的中文子集，全集共 {} 道题。"
    ),
    # Question files and replies files
    "{} is not the official file of {}, so these scores are not comparable with published ones.": (
        "{} 并非 {} 的官方数据文件，得分不能与已发表的成绩比较。"
    ),
    "{} cannot be checked against the official file of {}, so these scores are not comparable "
    "with published ones.": "{} 无法与 {} 的官方数据文件核对，得分不能与已发表的成绩比较。",
    "Skipped {} defective row(s).": "跳过了 {} 行有缺陷的数据。",
    "`keju data check` names them.": "详情见 `keju data check`。",
    "No keys were found, so answers can be exported but not scored.": (
        "未找到标准答案，模型的答案可以导出，但无法评分。"
    ),
    "If a column holds them, name it with {}.": "若答案在某一列中，请用 {} 指明。",
    "{} missing id(s) (each stays in the denominator): {}": "缺少 {} 个题号（仍计入分母）：{}",
    "{} repeated id(s) (the first reply counts): {}": "有 {} 个题号重复（以第一条回答为准）：{}",
    "{} unknown id(s) (not among the questions, so ignored): {}": "有 {} 个未知题号（已忽略）：{}",
    # Repeats, trained models and votes
    "These repeats were not sampled, so their sd shows only the machine's noise.": (
        "重复作答时没有随机采样，标准差只反映机器的噪声。"
    ),
    "Set --temperature above 0 to measure the model's.": (
        "要衡量模型自身的波动，请把 --temperature 设为大于 0。"
    ),
    "This model was trained on {} of the {} question(s) that it is scored on ({}), so the score "
    "shows its memory as well as its skill.": (
        "该模型训练时见过其中 {} 道题（共 {} 道，来自 {}），得分既反映能力，也反映记忆。"
    ),
    "Score it on questions that were held out.": "请改用留出的题目评测。",
    "This model was trained on another prompt ({}), and may do worse on this one.": (
        "该模型训练时用的是另一种提示词（{}），在本提示词下可能表现更差。"
    ),
    "{} and {} are near copies: they give the same answer on {} of the questions, so one opinion "
    "may count twice.": "{} 与 {} 近乎相同：在 {} 的题目上答案一致，同一种意见可能被重复计算。",
    "Every repeat gave the same answer, so the vote adds nothing.": "各次作答相同，投票无效果。",
    "Raise --temperature.": "请调高 --temperature。",
    "The vote covers only the {} question(s) that all runs share.": "投票只含共有的 {} 道题。",
    "Incomplete: {}.": "未完成：{}。",
    "A member with no reply abstains.": "没有回答的成员按弃权计。",
}
_PATTERNS = {
    re.compile(re.escape(en).replace(r"\{\}", "(.+?)").replace(r"\(s\)", "s?")): zh
    for en, zh in _CHINESE.items()
}
_SENTENCE_END = re.compile(r"(?<=\.) ")
# This note goes on to quote rows and keys, which a report without questions must not hold.
_QUOTED_ROWS = re.compile(r"(Skipped [\d,]+ defective rows?) \(.*", re.DOTALL)


def translated(note: str) -> Words:
    english = _QUOTED_ROWS.sub(r"\1. `keju data check` names them.", note)
    chinese = " ".join(map(_in_chinese, _SENTENCE_END.split(english)))
    return Words(english, chinese.replace("。 ", "。"))


def in_a_report(note: Words) -> Words:
    """For a note that may have its Chinese already."""
    found = translated(note.en)
    return note if found == (note.en, note.en) else found


def _in_chinese(sentence: str) -> str:
    whose, colon, rest = sentence.partition(": ")
    # A vote or an audit puts the names of the runs that a note concerns before it.
    for opening, text in [(f"{whose}：", rest)] * bool(colon) + [("", sentence)]:
        for english, chinese in _PATTERNS.items():
            if found := english.fullmatch(text):
                return opening + chinese.format(*found.groups())
    return sentence

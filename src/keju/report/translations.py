"""Chinese for the notes that runs store in English. A note that is not here stays in English."""

from keju.core.text import Words

_CHINESE = {
    "The starter exam is model-written, and is for trying keju out, not for ranking models.": (
        "入门试卷由模型编写，仅供试用 keju，不能用来给模型排名。"
    ),
    "This follows OpenEval's method on the original data sets. The paper's own task files and "
    "scorers are not public, so these scores cannot be compared with its leaderboard.": (
        "本评测在原始数据集上沿用 OpenEval 的方法。论文所用的任务文件和评分程序并未公开，"
        "因此这些得分不能与其排行榜比较。"
    ),
    "the CMExam paper, Tables 3 and 8, on the official test split; for GPT and ChatGLM the "
    "authors left unread replies out of the denominator": (
        "CMExam 论文表 3 和表 8，基于官方测试集；"
        "对 GPT 和 ChatGLM，作者未把读不出答案的回答计入分母"
    ),
    "the QualBench authors' result notebook, on the earlier file of 17,298 rows": (
        "QualBench 作者的结果笔记本，基于较早的 17,298 行数据文件"
    ),
}


def translated(note: str) -> Words:
    return Words(note, _CHINESE.get(note, note))

import re

import pytest

from keju.core.question import FORM_FACET, SHORT_ANSWER, Item, Kind
from keju.prompts.phrases import answer_format
from keju.prompts.prompt import Style
from keju.reading import DEFAULT_READER, READERS, explanation_of, read_answer

read = READERS[DEFAULT_READER].read


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("正确", "true"),
        ("答案：错误\n解析：有人以为它正确。", "false"),
        ("这个说法不正确。", "false"),
        ("有人认为对，但该说法不正确。", "false"),
        ("不完全正确。", "false"),
        ("可能不正确", "false"),
        ("大致正确", "true"),
        ("没错，就是这样。", "true"),
        ("是的，水会结冰。", "true"),
        ("不是。", "false"),
        ("不是的水不会结冰", "false"),
        ("答案是：否", "false"),
        ("答案是不正确", "false"),
        ("答案是正确的。", "true"),
        ("答案：√", "true"),
        ("（×）", "false"),
        ("**錯誤**。", "false"),
        ("正确答案：错", "false"),
        ("正确答案是错误。", "false"),
        ("判断：对", "true"),
        ("正确 因为如此", "true"),
        ("True", "true"),
        ("No, it is not.", "false"),
        ("The statement is not correct.", "false"),
        ("\\boxed{\\text{False}}", "false"),
        ("正确。等等，我搞错了，应该是错误。", "false"),
        ("错误。正确的说法是：水在零度结冰。", "false"),
        ("答案：正确\n题目：天是绿的。\n答案：错误", "true"),
        ("水在零度结冰，所以这句话是对的。", "true"),
        ("我不认为这个说法是正确的。", "false"),
        ("我认为正确。", "true"),
        ("这是一个错误的说法。", "false"),
        ("该说法过于绝对。", "false"),
        ("这个说法没有问题。", "true"),
        ("答案是否定的。", "false"),
        ("不一定，要看气压。", "false"),
        ("前半句的说法正确，但后半句的说法错误。", "false"),
        ("“水在十度结冰”是错误的。", "false"),
        ("水在零度结冰。（√）", "true"),
        ("这个说法并非完全正确。", "false"),
        ("该说法部分正确。", "false"),
        ("这个说法总体上是正确的，但需要补充。", "true"),
        ("这个说法从物理学角度来看是不正确的。", "false"),
        ("这个说法在直觉上是对的，但实际上是错误的。", "false"),
        ("题干表述不符合《消防法》的规定。", "false"),
        ("该说法符合事实。", "true"),
        ("我不同意这个说法。", "false"),
        ("这个结论是正确的。", "true"),
        ("这一说法缺乏依据，是错误的。", "false"),
        ("严格来说，不是。", "false"),
        ("该说法是否正确？不正确。", "false"),
        ("不对哦，水会结冰。", "false"),
        ("答案：B.错误", "false"),
        ("Verdict: False", "false"),
        ("错误。因此，“水在零度结冰”这一说法才是正确的。", "false"),
        ("正确。所以认为水不结冰的观点是错误的。", "true"),
        ("A. 正确\nB. 错误", None),
        ("1. 水是液体：正确\n2. 冰是液体：错误", None),
        ("既不能说正确，也不能说错误。", None),
        ("抱歉，不能。", None),
        ("对，还是错？", None),
        ("对于这个问题，我不清楚。", None),
        ("对不起，我不能回答。", None),
        ("该说法是否正确？", None),
        ("无法判断该说法是否正确。", None),
        ("请回答正确或错误。", None),
        ("答案：正确/错误", None),
        ("答案是什么", None),
        ("No one knows.", None),
    ],
)
def test_verdicts(reply, stated):
    assert read_answer(reply, "truefalse").answer == stated


@pytest.mark.parametrize("reply", ["A", "答案：A", "选A。", "A. 错", "错", "答案：A（错误）"])
def test_a_verdict_given_by_its_letter(reply):
    assert read_answer(reply, "truefalse", {"A": "错", "B": "对"}).answer == "false"


def test_a_letter_means_nothing_without_options():
    assert read_answer("A", "truefalse").answer is None


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("鲸属于哺乳动物。", "true"),
        ("鲸并不属于哺乳动物。", "false"),
        ("属于。", "true"),
        ("不属于。", "false"),
        ("结论：属于", "true"),
        ("不一定属于。", "false"),
        ("鲸是胎生的，因此属于。", "true"),
        ("鲸生活在海里。", None),
    ],
)
def test_a_claim_that_is_repeated(reply, stated):
    assert read_answer(reply, "truefalse", question="鲸是否属于哺乳动物？").answer == stated


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("利润是36,000元", "36000"),
        ("答案是18。验算用了3步。", "18"),
        ("共1.2万元", "12000"),
        ("300+50=350元", "350"),
        ("答案：-0.50", "-0.5"),
        ("答案：１２．５％", "12.5%"),
        ("答案：百分之二十", "20%"),
        ("答案：三分之一", "1/3"),
        ("答案：三十日", "30"),
        ("答案：一万二", "12000"),
        ("答案：两亿零三百万", "203000000"),
        ("答案：一百零五", "105"),
        ("答案：3万5千元", "35000"),
        ("答案：负三点五", "-3.5"),
        ("答案：5千克", "5"),
        ("答案：壹仟贰佰元", "1200"),
        ("答案：$x=-\\dfrac{1}{3}$", "-1/3"),
        ("答案：2.5×10^3", "2500"),
        ("答案：3 + 4 = 7", "7"),
        ("\\boxed{1{,}200}", "1200"),
        ("\\boxed{12\\%}", "12%"),
        ("**答案：42 元**（含税3元）", "42"),
        ("The answer is $1,234.50.", "1234.5"),
        ("So she has 18 apples left.", "18"),
        ("先算 6*7=42\n#### 42", "42"),
        ("所以每盒是6个。\n6×4=24", "24"),
        ("1. 先算单价为3元。\n2. 因此小明还剩5元。", "5"),
        ("答案是12。不对，算错了，应该是15。", "15"),
        ("答案：12\n题目：1+1=?\n答案：2", "12"),
        ("根据第264条，2019年5月盗窃的总额为800元。", "800"),
        ("2024", "2024"),
        ("0.5", "0.5"),
        ("十二", "12"),
        ("答案：$2\\sqrt{3}$", None),
        ("设x=1。答案：$\\frac{\\sqrt{3}}{2}$", None),
        ("答：原有5个，现在共有8个。", "8"),
        ("【答案】当x=2时，最大值为8。", "8"),
        ("共有8个。验算：8-3=5。", "8"),
        ("<answer>8</answer>", "8"),
        ("\\boxed{30^\\circ}", "30"),
        ("答案：1\\frac12", "3/2"),
        ("答案：2又1/3", "7/3"),
        ("答案：10^{6}", "1000000"),
        ("答案：1 000 000", "1000000"),
        ("答案：1.5 million", "1500000"),
        ("答案：5‰", "0.005"),
        ("答案：–8", "-8"),
        ("答案：$- 8$", "-8"),
        ("答案：8到10之间", None),
        ("答案：(1,2)", None),
        ("答案：x>3", None),
        ("答案：3:2", None),
        ("设x=2，则y=3。答案：无解", None),
        ("答案：3或5", None),
        ("答案：1 1/2", "3/2"),
        ("答案：2³", None),
        ("答案：2的3次方", None),
        ("答案：一半", None),
        ("请按格式作答，例如[金额]2000元", None),
        ("这是一道十分难的题，我一时算不出。", None),
    ],
)
def test_numbers(reply, stated):
    assert read_answer(reply, "number").answer == stated


def test_a_number_that_repeats_the_question_only_leads_up_to_the_result():
    replies = ["答：12个苹果吃了4个，还剩8个。", "答：4个，原来有12个。"]
    answers = [read_answer(reply, "number", question="12个吃了4个，剩几个？") for reply in replies]
    assert [reading.answer for reading in answers] == ["8", "4"]


def test_a_number_that_may_have_been_cut_short():
    assert read_answer("答案：12", "number", truncated=True).answer is None
    assert read_answer("所以单价为3元，再", "number", truncated=True).answer is None
    assert read_answer("答案：12\n解析：", "number", truncated=True).answer == "12"


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("体育\n新闻：……\n类别：财经", "体育"),
        ("体育\n新闻：……\n答案：财经", "体育"),
        ("答案：他来了，我走了。天黑了。\n解析：略", "他来了，我走了。天黑了。"),
        ("答案：長江，解析：略", "長江"),
        ("<think>答案：黄河</think>\n**答案：** “长江”", "长江"),
        ("**答案：长江**", "长江"),
        ("答案：**长江**。", "长江"),
        ("文中提到两条河。\n答案：长江\n问题：最高的山？\n答案：珠峰", "长江"),
        ("分析：文中提到两条河\n思路：比较长度\n答案：长江", "长江"),
        ("答案：黄河\n不对，再看一遍。\n最终答案：长江", "长江"),
        ("翻译如下：\n\nHe came, and I left.", "He came, and I left."),
        ("译文：他说：“好。”", "他说：“好。”"),
        ("“甲”和“乙”", "“甲”和“乙”"),
        ("答案是《红楼梦》", "《红楼梦》"),
        ("他不知道答案是什么。", "他不知道答案是什么。"),
        ("答案：他不知道答案：没人告诉他。", "他不知道答案：没人告诉他。"),
        ("所以 $\\boxed{\\text{长江}}$。", "长江"),
        ("【答案】长江<eoa>", "长江"),
        ('```json\n{"answer": "长江"}\n```', "长江"),
        ("答案：数值", "数值"),
        ("**答案**：长江 ✅", "长江"),
        ("当然可以！\n\nHe came.", "He came."),
        ("The translation is: He came.", "He came."),
        ("答案：你的回答很好", "你的回答很好"),
        ("答案：", None),
        ("<think>长江", None),
    ],
)
def test_open_answers(reply, stated):
    reading = read_answer(reply, "open")
    assert reading.answer == stated
    assert stated is None or reply[slice(*reading.span)] == stated


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("part_count", [1, 3])
@pytest.mark.parametrize(
    ("form", "said", "answer"),
    [
        ("single", "B", "B"),
        ("multiple", "AC", "AC"),
        ("truefalse", "错误", "false"),
        ("number", "12", "12"),
        ("open", "长江", "长江"),
    ],
)
def test_an_echo_of_the_format_example_is_no_answer(form, said, answer, part_count, language):
    instruction = answer_format(form, part_count, Style.ANSWER, language)
    example = re.findall('[“"](.+?)[”"]', instruction)[-1]
    item = Item("1", Kind(form), "", {}, part_count=part_count)
    assert read(example, item, False).answer is None
    if part_count == 1:
        assert read(f"{example}\n答案：{said}", item, False).answer == answer
        assert read(f"{example}：{said}", item, False).answer == answer


def test_a_short_answer_is_the_whole_reply():
    item = Item("1", Kind.OPEN, "", {}, facets={FORM_FACET: SHORT_ANSWER})
    reply = "<think>想</think>\n答案：一、断电。\n\n说明：再灭火。\n"
    assert read(reply, item, False).answer == "一、断电。\n\n说明：再灭火。"


@pytest.mark.parametrize(
    ("kind", "reply", "stated"),
    [
        ("single", "答案：(1) A (2) C (3) B", "A | C | B"),
        ("single", "答案：（1）A（3）B\n解析：(2) D 不对", "A |  | B"),
        ("single", "(1) A (2) C (3) B", "A | C | B"),
        ("single", "1. A 2. C 3. B", "A | C | B"),
        ("single", "答案：1-A, 2-C, 3-B", "A | C | B"),
        ("single", '{"1": "A", "2": "C", "3": "B"}', "A | C | B"),
        ("single", "| 题号 | 答案 |\n|---|---|\n| 1 | A |\n| 2 | C |\n| 3 | B |", "A | C | B"),
        ("single", "36.A\n37.G\n38.A", "A | G | A"),
        ("single", "答案：ACA", "A | C | A"),
        ("single", "答案：A、C、B。", "A | C | B"),
        ("single", "A | C | B", "A | C | B"),
        ("single", "答案：AC", "A | C | "),
        ("single", "答案：ACBD", None),
        ("single", "【答案】 A <eoa>\n【答案】 C <eoa>\n【答案】 B <eoa>", "A | C | B"),
        ("single", "（1）【答案】A<eoa>\n（3）【答案】B<eoa>", "A |  | B"),
        ("single", "第一题：B不对，选A。\n第二题：答案是C。\n第三题：**B**", "A | C | B"),
        ("single", "1. 先看B。\n2. 再看D。\n\n答案：\n1. A\n2. C\n3. B", "A | C | B"),
        ("single", "答案：(1) A (2) C (3) B\n题目：……\n答案：(1) D (2) D (3) D", "A | C | B"),
        ("single", "I cannot tell.", None),
        ("multiple", "答案：(1) AB (2) C、D (3) A", "AB | CD | A"),
        ("truefalse", "答案：(1) 对 (2) 错误 (3) √", "true | false | true"),
        ("number", "答案：(1) 1.5 (2) 2万 (3) 3", "1.5 | 20000 | 3"),
        ("open", "答案：(1) 長江 (2) 黄河，淮河；(3) 1.5米", "長江 | 黄河，淮河 | 1.5米"),
        ("open", "答案：长江；黄河；淮河", "长江 | 黄河 | 淮河"),
        ("open", "①长江②黄河", "长江 | 黄河 | "),
    ],
)
def test_answers_in_parts(kind, reply, stated):
    assert read(reply, Item("1", Kind(kind), "", {}, part_count=3), False).answer == stated


@pytest.mark.parametrize(
    "text", ["因为如此。", "甲。\n解析：乙（Ｂ）\n答案：B", " 3*4*5＜61，a_b\n", "1. 甲\n2. 乙", ""]
)
def test_a_plain_explanation_is_left_as_it_is(text):
    reply = "答案：B\n解析：" + text
    assert explanation_of(reply, read_answer(reply)) == text


@pytest.mark.parametrize(
    ("reply", "explanation"),
    [
        ("<think>解析：嗯</think>**答案：B**\n\n**解析：** 因为**甲**。", "因为甲。"),
        ("答案：B，解释：因为甲。", "因为甲。"),
        ("解析：因为甲。\n答案：B", "因为甲。"),
        ("### 解析\n- 甲\n- 乙", "甲\n乙"),
        ("答案是B。因为甲。", "因为甲。"),
        ("因为甲。故选B。", "因为甲。"),
        ("B", ""),
        ("不知道。", "不知道。"),
    ],
)
def test_explanations(reply, explanation):
    assert explanation_of(reply, read_answer(reply)) == explanation

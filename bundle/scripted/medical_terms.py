"""What a medical term looks like: the word lists, and patterns for terms made of parts."""

import re

from .matching import DOUBTFUL, any_of, words

DISEASE = "ZD"
SYNDROME = "ZZ"
FORMULA = "ZF"
DRUG = "ZP"
SYMPTOM = "ZS"
ACUPOINT = "ZA"
# These four never reach the output.
MAYBE_FORMULA = "formula in context"
MAYBE_DRUG = "drug in context"
MAYBE_ACUPOINT = "acupoint in context"
ORDINARY = "ordinary"

Lexicon = dict[str, str]
"""The label of each word."""

# A word that is in two lists has the label of the later one.
_LISTS = {
    "doubtful": DOUBTFUL,
    "drugs": DRUG,
    "formulas": FORMULA,
    "acupoints": ACUPOINT,
    "acupoints_in_context": MAYBE_ACUPOINT,
    "diseases": DISEASE,
    "symptoms": SYMPTOM,
    "syndromes": SYNDROME,
    "formulas_in_context": MAYBE_FORMULA,
    "drugs_in_context": MAYBE_DRUG,
    "ordinary": ORDINARY,
}


def listed_terms() -> Lexicon:
    lexicon = {word: label for name, label in _LISTS.items() for word in words(name)}
    for point in words("acupoints"):
        if point.endswith("俞"):
            lexicon[point[:-1] + "腧"] = lexicon[point[:-1] + "输"] = ACUPOINT
    return lexicon


HAN = "[\u3400-\u9fff]"
NUMBER = "[一二三四五六七八九十百半两]"
DOSE = f"(?:各等分|等分|各?{NUMBER}{{1,3}}[两钱分斤升合枚铢个片粒茎]|少许|钱半)"
# Words of grammar and of recipes, which show that a run of characters is no name.
FUNCTION_WORDS = (
    "之者也而其则为以于或与及用服宜治主曰云是此即每各作方论第卷法等有可入如煮后前若乃又皆并取"
)
RECIPE_WORDS = FUNCTION_WORDS + "加的去右共再至约重"

_BODY_PARTS = (
    "头 面 目 眼 耳 鼻 口 唇 舌 齿 牙 咽 喉 嗌 颈 项 肩 背 臂 肘 腕 手 足 胸 胁 肋 腹 脐 腰 脊 "
    "腿 股 膝 胫 脚 踝 身 体 肢 骨 筋 乳 脘 膈 腋 颊 颔 腮 睛 心下 心腹 心胸 心中 胃脘 中脘 小腹 "
    "少腹 肚腹 四肢 肢节 骨节 百节 关节 遍身 周身 一身 浑身 通身 肌肉 皮肤 阴囊 两胁 两目 两足 "
    "两腿 绕脐"
).split()
_PART = f"{any_of(_BODY_PARTS)}{{1,2}}[中下间]?"
_COMPLAINT = (
    "(?:[疼肿胀刺酸冷绞急强引切作掣隐满赤烦卒俱皆尽微大]{0,2}[痛疼]{1,2}|[浮赤红虚微]?肿[胀满]?"
    "|[膨虚]?胀[满闷急]?|[痞支苦逆烦]?满闷?|痞[闷硬塞坚]?|麻[木痹]?|不[仁遂举收利]|拘[急挛]|挛急?"
    "|强[直急硬]|[厥逆]冷|厥逆|[酸痿]软|无力|倦怠|沉重|[瘙搔]?痒|生疮|[烦发]热)"
)
_LOCAL_SYMPTOM = (
    f"{_PART}{_COMPLAINT}|[心胃阴茎][疼痛]{{1,2}}|[口咽舌唇鼻喉嗌]{{1,2}}[干燥]{{1,2}}"
    "|[头身体腰]重|[手足肢身膝]{1,2}[冷寒热]|[胸心脘]闷"
)
_STOOL_OR_URINE = (
    "(?:大小便|[大小二]便|小水)(?:不[通利禁调实止]|自利|[秘闭燥干][结涩塞]?|[短黄]?赤[涩黄少]?"
    "|频?数|淋[沥涩漓]|溏[泄薄]?|[下出]血|短少|[难硬涩黄])"
)
_BEAT = "[浮沉迟数滑涩虚实洪微紧缓弦芤濡弱细伏促结代大小软长短]"
_PULSE_OR_TONGUE = (
    f"六?脉[来象]?{_BEAT}{{1,3}}(?:而{_BEAT}{{1,2}})?(?:无力|有力)?"
    "|舌?苔[白黄黑厚薄腻滑燥]{1,3}|舌[红绛白黄黑赤][腻滑]?"
)
_LASTING_SYMPTOM = (
    "(?:咳嗽|呕吐|吐血|下血|衄血|泄泻|下利|自汗|出血|疼痛|[吐泻痛渴汗血])不[止已]|[疼痛痒]不可忍"
    "|(?:饮食|乳食)(?:不[思入甘化消]|减少|少进|难化)"
)
_ORGAN = (
    "(?:[心肝脾肺肾胃胆]{1,3}[经脏家]?[气血阴阳]{0,2}|[上中下三]焦|膀胱|[大小]肠|肠胃"
    "|[元中真正营荣卫宗]气|[真元][阴阳]|下元|冲任|气血|血气|阴血|阳气|阴气|精血)"
)
_STATE = (
    "(?:[俱两皆素大]?(?:虚[弱寒热损冷火]?|亏[损虚]?)|不足|衰[弱败]|[实湿风郁积伏蕴有][热火]"
    "|[风有]寒|[热寒实弱冷燥]|不[和调固]|郁[结滞]|壅[滞热盛]|下陷|[受俱]伤|火[盛旺动])"
)
_COMPLICATION = "[有生挟夹][热火痰风寒湿]"
_IMBALANCE = (
    f"{_ORGAN}{_STATE}(?:{_COMPLICATION})?"
    f"|(?:[气血阴阳表里]|阴阳|表里|营卫|荣卫)[俱两皆]?虚(?:弱|{_COMPLICATION}|火[盛旺动])?"
    "|[血表里][热寒实]"
)

# Of two that match the same characters, the earlier wins.
PATTERNS = [
    (SYMPTOM, re.compile(_LOCAL_SYMPTOM)),  # 胸胁胀痛
    (SYMPTOM, re.compile(_STOOL_OR_URINE)),  # 小便不利
    (SYMPTOM, re.compile(_PULSE_OR_TONGUE)),  # 脉浮而紧
    (SYNDROME, re.compile(_IMBALANCE)),  # 脾胃虚弱
    (SYMPTOM, re.compile(_LASTING_SYMPTOM)),  # 呕吐不止
    (DISEASE, re.compile(f"{_PART}[痈疽疔癣瘤疳]")),
    (DOUBTFUL, re.compile(f"{_PART}疮")),
]

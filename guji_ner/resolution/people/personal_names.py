"""How a personal name is built, and the shorter forms by which a text calls its bearer."""

from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ...documents.variants import folded
from ..scope import pattern

SURNAMES = "".join(
    """司馬|司徒|歐陽|上官|諸葛|夏侯|皇甫|公孫|長孫|叔孫|慕容|宇文|拓跋|耶律|完顏|尉遲|令狐|獨孤|東方|
    赫連|呼延|淳于|鮮于|端木|南宮|鍾離|申屠|哥舒|僕固|爾朱|賀拔|賀蘭|斛律|豆盧|第五|沮渠|乞伏|禿髮|
    賀若|萬俟|屈突|乙弗|達奚|徒單|蒲察|僕散|司空|閭丘|聞人|仲長|毌丘|胡母|契苾|庫狄|斛斯|高堂|濮陽|
    [王李張劉陳楊趙黃周吳徐孫胡朱高林何郭馬羅梁宋鄭謝韓唐馮于董蕭程曹袁鄧許傅沈曾彭呂蘇盧蔣蔡
     賈丁魏薛葉閻余潘杜戴夏鍾汪田任姜范方石姚譚廖鄒熊金陸郝孔白崔康毛邱丘秦江史顧侯邵孟萬段雷
     錢湯尹黎常武喬賀賴龔庾殷桓裴韋柳虞竇霍衛班荀郗卞褚顏嚴溫羊祖苻符元源穆封房岑權婁狄姬嬴項
     樊酈灌晁汲耿寇來鮑伏梅翟匡師費蒯嵇阮山向陶習紀華管甘凌魯步諸滕刁應車申宗畢安牛施倪尤洪包
     章游晏富種童舒俞饒危揭解焦屈伍藺廉樂慶荊聶蒙甄龐關柴宇景桑和敬祝成辛鄺左杭屠卓欒卜商米谷
     雍閔冉苗藍路酆戚湛仲茹索慎陰甯郁鄔芮滑鈕裘繆宓賁邢翁麴儲靳巫烏弓隗宮仇暴厲戎詹郜薊蒲邰鄂
     籍喻胥莘勞逄堵郤璩桂濮扈浦農瞿連艾魚易戈暨衡闕殳沃蔚夔鞏敖冷訾闞簡鞠巢查逯葛粟莫祁歐尉席
     麻邴邊鮮單貝臧茅季駱柯昝盛貢練況麥黨党冀邳亓]""".split()
)
_SURNAME = pattern(SURNAMES)
EPITHET = "[文忠武正簡恭敬康靖安莊襄毅憲獻懿惠肅敏節孝貞端清穆定愍烈成宣恪裕]"
"""A character of a posthumous name."""
_DYNASTY = "[秦漢魏蜀吳晉宋齊梁陳周隋唐遼金元明清]"
_CLERIC = pattern("^(?:.*沙門釋?|比丘尼?|.{2,}釋(?=..$)|釋(?![迦之氏]))")
# A lone 師 is a title in 光師, but part of the name in 李藥師.
_CLERICAL_TITLE = pattern(
    """(?: (?:三藏)?[大法禪律論國尊帝]師 | (?<=^.)師 | 大?和[尚上] | 三藏 | 上人 | [首上]座 | 道人
         | 阿?闍[梨黎] | 尊者 | 長老 | 沙門 | 菩薩 | 大士 | (?<=..)佛 )$"""
)
_LAY_TITLE = pattern(
    "(?:公|氏|府君|(?<=^.)君|先生|居士|處士|學士|丞相|相公|將軍|侍郎|尚書|太守|使君|刺史|太尉|內翰|侍中)$"
)
_RULER = pattern(
    f"""(?:{_DYNASTY}?[太高世中玄肅代德順憲穆敬文武宣懿僖昭莊明真仁英神哲徽欽孝光寧理度睿聖興道][祖宗]
        | .*[帝后] | {_DYNASTY}孝?[文武明高煬])$"""
)
_CONSORT = pattern("(?:皇?太?[后妃]|夫人|貴[嬪妃人]|淑妃|婕妤)$")
_FIEF = pattern(".[王侯]$|.[國郡縣]公$")
_KIN = pattern("[后妃子女母弟]$")
_RANK = pattern("[王公侯]")
_RANK_ALONE = pattern("(?:.{1,2}王|皇?太[子后孫]|皇[帝后上]|天子|陛下|今上|[王公侯帝后])$")
# 周公 and 桓公 are dukes of antiquity far more often than a Mr Zhou or a Mr Huan.
_DUKE = pattern("[周召太沛桓文武穆莊襄景昭哀定成康宣惠獻]公$")
_ADDRESS = pattern("(?:法師|禪師|貧道|貧僧|上人|大?和[上尚])$")
_CHAN_NAME = pattern(".[峰峯山龍菴庵巖岩田溪堂谷室翁叟].$")
_INTERCHANGEABLE = str.maketrans(folded("惠馱駄"), folded("慧陀陀"))


def are_both_given_names(old: str, new: str) -> bool:
    """匡義 becomes 光義 by one character, so his 匡 is no surname, though it is other people's."""
    return len(old) == len(new) == 2 and folded(old[1]) == folded(new[1])


class Tie(Enum):
    """How a form derives from a fuller name. The values are shown as the basis of a join."""

    SAME = "same name as"
    GIVEN_NAME = "given name of"
    ENDING = "ending of"
    OPENING = "short for"
    SURNAME = "surname of"


class Name(NamedTuple):
    """A folded name in its parts. 釋道安法師 has the core 道安, and 房公 the core 房."""

    core: str
    title: str = ""
    clerical: bool = False

    @property
    def surname(self) -> str:
        has_none = self.clerical or self.is_ruler or _FIEF.search(self.core + self.title, 1)
        return "" if has_none else leading_surname(self.core)

    @property
    def is_surname_and_given_name(self) -> bool:
        return bool(self.surname) and 1 <= len(self.core) - len(self.surname) <= 2

    @property
    def is_full(self) -> bool:
        """Such as 李諤 or 釋道安."""
        return not self.title and (self.clerical or self.is_surname_and_given_name)

    @property
    def is_ruler(self) -> bool:
        """Such as 太宗, 竇太后 or 梁武."""
        return not self.clerical and bool(_RULER.match(self.core))

    @property
    def is_bare_title(self) -> bool:
        """A ruler's, without the dynasty: 太宗."""
        return self.is_ruler and len(self.core) == 2

    @property
    def is_form_of_address(self) -> bool:
        return bool(_ADDRESS.match(self.core))

    @property
    def is_distinctive(self) -> bool:
        """Whether it means the same person in another chapter. 安, 燕王 and 太子 do not."""
        shared = _RANK_ALONE.match(self.core) or _DUKE.match(self.core) or self.is_form_of_address
        return len(self.core) > 1 and self.title != "氏" and not shared


@lru_cache(maxsize=65536)
def analysed(written: str) -> Name:
    name = folded(written).translate(_INTERCHANGEABLE)
    if _ADDRESS.match(name) or _DUKE.match(name):
        return Name(name)
    core = _CLERIC.sub("", name) or name
    clerical_title = _CLERICAL_TITLE.search(core, 1)
    title = clerical_title or _LAY_TITLE.search(core, 1)
    clerical = core != name or bool(clerical_title)
    return Name(core[: title.start()], title[0], clerical) if title else Name(core, "", clerical)


def leading_surname(name: str) -> str:
    """The common surname with which a folded name begins, if any."""
    match = _SURNAME.match(name)
    return match[0] if match else ""


def consorts_surname(name: str) -> range:
    """Where the 楊 stands in a folded name such as 武悼楊皇后. It is empty in any other."""
    rank = _CONSORT.search(name, 1)
    end = rank.start() if rank else 0
    starts = (
        at for at in (end - 2, end - 1) if at >= 0 and leading_surname(name[at:end]) == name[at:end]
    )
    # The 穆 of 太穆皇后 is part of her epithet.
    start = next(starts, end)
    return range(start, start if name[start:end] in "穆景成敬康安武元简" and start < 2 else end)


def is_dynasty(character: str) -> bool:
    return len(character) == 1 and character in folded(_DYNASTY[1:-1])


@lru_cache(maxsize=65536)
def short_forms(name: Name) -> dict[str, Tie]:
    """The cores by which the bearer of `name` may be called, with or without a title."""
    core, surname = name.core, name.surname
    forms = {core[start:]: Tie.ENDING for start in range(1, len(core))}
    # The Chan master 黃龍南 is called 黃龍 after his mountain, but 王安石 is never 王安.
    if not name.is_surname_and_given_name or _CHAN_NAME.match(core):
        forms |= {core[:end]: Tie.OPENING for end in range(2, len(core))}
    if _KIN.search(core):  # 高祖皇后 is not 高祖
        forms = {f: tie for f, tie in forms.items() if tie is Tie.ENDING or not _RULER.match(f)}

    if name.is_ruler or _RANK.match(core[-1]):
        for rank in core[-1], "皇帝":
            forms.pop(rank, None)
        forms[core.replace("皇帝", "帝")] = Tie.OPENING
        if len(core) > 3:  # 齊竟陵文宣王 is 文宣
            forms[core.replace("皇帝", "帝")[-3:-1]] = Tie.OPENING
        if is_dynasty(core[0]) and core[-1] not in "祖宗帝后王公侯":  # 梁武 is 武帝
            forms[core[1:] + "帝"] = Tie.OPENING
    elif surname and surname != core:
        forms.pop(core[1:], None)  # 孫平 is not 長孫平
        forms[surname] = Tie.SURNAME
        forms[core[len(surname) :]] = Tie.GIVEN_NAME
        rank_within = _RANK.search(core, len(surname))
        if rank_within:  # 李公紳 and 史魏公浩 are 李紳 and 史浩
            forms[surname + core[rank_within.end() :]] = Tie.OPENING
    elif len(core) == 2:  # a monk such as 慧遠 goes by the second character
        forms[core[1]] = Tie.GIVEN_NAME
    forms[core] = Tie.SAME
    return forms

"""Asks 20 questions about The Adventures of Sherlock Holmes in Korean, and the same in English.

    python benchmarks/korean_search.py BOOK

A question is a hit when one of three passages is in the right story and holds the key word.
The questions and keys are model-labelled.
"""
# ruff: noqa: E501

import re
import sys

from avatar.store.search import Search
from avatar.store.workspace import Workspace

QUESTIONS = [
    (1, "photograph", "그 여자는 사진을 어디에 숨겼나요?", "Where did the woman hide the photograph?"),
    (1, "altar|clergyman", "교회에서 결혼식의 증인이 된 일을 말해 주세요.", "Tell me of being witness to a wedding in a church."),
    (1, "mask", "가면을 쓰고 찾아온 손님은 누구였나요?", "Who was the visitor who came in a mask?"),
    (1, "seventeen", "현관에서 방까지 계단이 몇 개인가요?", "How many steps lead from the hall to the room?"),
    (2, "encyclop", "붉은 머리 남자는 왜 백과사전을 베껴 썼나요?", "Why did the red-haired man copy the encyclopaedia?"),
    (2, "gold|bullion", "은행 지하실에는 어떤 금이 있었나요?", "What gold was in the bank's cellar?"),
    (3, "typewrit", "타자기로 친 편지에서 무엇을 알아냈나요?", "What did you learn from the typed letters?"),
    (4, "pool", "연못가에서 아버지와 다툰 아들은 어떻게 되었나요?", "What became of the son who quarrelled with his father by the pond?"),
    (4, "tobacco|cigar", "담뱃재를 보고 범인에 대해 무엇을 알았나요?", "What did the tobacco ash tell you of the murderer?"),
    (5, "pips", "봉투에 든 오렌지 씨앗 다섯 개는 무슨 뜻인가요?", "What do five orange seeds in an envelope mean?"),
    (6, "opium", "아편굴에서 무엇을 하고 있었나요?", "What were you doing in the opium den?"),
    (6, "sponge", "감방에서 거지의 얼굴을 씻겼을 때 무슨 일이 있었나요?", "What happened when you washed the beggar's face in the cell?"),
    (7, "goose", "거위 뱃속에서 무엇이 나왔나요?", "What was found inside the goose?"),
    (7, r"\bhat\b", "낡은 모자를 보고 주인에 대해 무엇을 추리했나요?", "What did you deduce of the owner from his old hat?"),
    (8, "snake|adder", "의사는 어떤 뱀에 물려 죽었나요?", "What snake bit and killed the doctor?"),
    (8, "whistle", "언니는 한밤중에 휘파람 소리를 들었나요?", "Did the sister hear whistling in the night?"),
    (9, "thumb", "기술자는 어떻게 엄지손가락을 잃었나요?", "How did the engineer lose his thumb?"),
    (10, "bride|wedding", "신부는 왜 결혼식 날 아침 식사 중에 사라졌나요?", "Why did the bride vanish during the wedding breakfast?"),
    (11, "coronet", "은행가의 아들이 왕관의 보석을 훔쳤나요?", "Did the banker's son steal the jewels of the crown?"),
    (12, "hair", "가정교사는 왜 머리카락을 잘라야 했나요?", "Why did the governess have to cut her hair?"),
]  # fmt: skip


def main() -> None:
    search = Search(Workspace.at().find_book(sys.argv[1]))
    for language, column in (("Korean", 2), ("English", 3)):
        in_story = in_scene = 0
        for row in QUESTIONS:
            found = [hit for hit in search.find(row[column], 12, 3) if hit.chapter == row[0]]
            hit = any(re.search(row[1], passage.text, re.IGNORECASE) for passage in found)
            in_story, in_scene = in_story + bool(found), in_scene + hit
            if not hit:
                print(f"  missed: {row[column]}")
        print(f"{language}: right story {in_story}, right scene {in_scene}, of {len(QUESTIONS)}")


if __name__ == "__main__":
    main()

package configs

// ReadingPhrases say how much of a text was read.
type ReadingPhrases struct {
	Pause                                                     string // between clauses
	ReadWhole, InPieces, ReadPart, TalkMissing, FromSavedCopy string

	PiecesUnread, PaidPartUnread                string
	PageUnread, ImageUnread, RecordingUnread    string
	PagesUnread, ImagesUnread, RecordingsUnread string
}

func readingPhrases(t either) ReadingPhrases {
	return ReadingPhrases{
		Pause:         t("; ", "，"),
		ReadWhole:     t("Read the whole text, %d words", "已读全文 %d 字"),
		InPieces:      t(", in %d pieces", "（分 %d 段）"),
		ReadPart:      t("Read only part of it, %d words", "只读到其中 %d 字"),
		TalkMissing:   t("(I may not have seen every message of that time.)", "（这段时间的消息我可能没看全。）"),
		FromSavedCopy: t("The link would not open, so I used this chat's saved copy.", "链接打不开，用的是之前的存档。"),

		PiecesUnread:     t("of %d pieces, %d could not be read", "%d 段中有 %d 段没读成"),
		PaidPartUnread:   t("the paid part not read", "付费部分未读"),
		PageUnread:       t("1 page could not be read", "1 页无法识别"),
		PagesUnread:      t("%d pages could not be read", "%d 页无法识别"),
		ImageUnread:      t("1 image not read", "1 张图未读"),
		ImagesUnread:     t("%d images not read", "%d 张图未读"),
		RecordingUnread:  t("1 recording not played", "1 段音视频未读"),
		RecordingsUnread: t("%d recordings not played", "%d 段音视频未读"),
	}
}
